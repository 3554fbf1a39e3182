import { open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CompiledQuery } from 'kysely';
import { WhospokeError, describeError } from '../../core/errors.js';
import type { Damage } from '../../store/export.js';
import { storeDamaged, storeNotFound } from '../../store/faults.js';
import { emptyTable } from '../../store/memory-store.js';
import { Store } from '../../store/store.js';
import { tablesOf, type TableName, type Tables } from '../../store/tables.js';
import { FORMAT, migrate } from './migrations.js';
import { SqlTable, type Codec, type Database } from './sql-table.js';

/** How long a writer waits for its turn. */
export const LOCK_PATIENCE_MS = 120_000;
/** The longest pause between its tries. */
export const MAX_RETRY_MS = 50;

/** What SQLite and PostgreSQL do differently. Their errors arrive as `WhospokeError`s. */
export interface Engine extends Codec {
  /** Names the store in messages. Never holds a password. */
  readonly location: string;
  readonly db: Database;
  /** `padding` is the columns that go before anything personal in a row. */
  readonly columnTypes: { readonly bytes: string; readonly padding: string };
  readonly format2Statements: readonly string[];
  schemaName(db: Database): Promise<string | undefined>;
  /** Whether our tables exist. Throws where the database is not ours to add them to. */
  hasSchema(db: Database): Promise<boolean>;
  /** What the database itself finds wrong with its pages and indexes, if it can look. */
  structuralFault(db: Database): Promise<string | undefined>;
  /** Tells apart stores of format 1, whose revision is a plain count. */
  lastChange(): number;
  /** A `write` keeps other writers out until it ends. */
  begin(db: Database, mode: 'read' | 'write'): Promise<void>;
  /** Commits a write, and clears what it can of anything that was erased. */
  commit(db: Database, erased: Tables['erased']): Promise<void>;
}

interface Header {
  /** 0 while there are no tables. */
  readonly format: number;
  readonly revision: number;
  /** The revision as the table has it. */
  readonly stored: number;
}

const FORMAT_1_TABLES: readonly TableName[] = ['speakers', 'recordings', 'models'];

export const execute = async <Row>(db: Database, text: string): Promise<Row[]> =>
  (await db.executeQuery<Row>(CompiledQuery.raw(text))).rows;

/**
 * The store on SQLite or PostgreSQL. The first write makes or migrates the tables. Until then it
 * reads as empty, or as the older format that it is, so reading never needs the right to write.
 */
export class SqlStore extends Store {
  private constructor(private readonly engine: Engine) {
    super();
  }

  static async open(engine: Engine, { mayBeBlank }: { mayBeBlank: boolean }): Promise<Store> {
    const store = new SqlStore(engine);
    try {
      const { format } = await store.connected((db) => store.header(db));
      if (format === 0 && !mayBeBlank) throw storeNotFound(engine.location);
      return store;
    } catch (error) {
      await store.close();
      throw error;
    }
  }

  override async revision(): Promise<number> {
    return (await this.connected((db) => this.header(db))).revision;
  }

  read<T>(work: (tables: Tables) => Promise<T>): Promise<T> {
    return this.connected(async (db) => {
      try {
        await this.engine.begin(db, 'read');
        const { format, revision } = await this.header(db);
        return await work(this.tables(db, format, revision));
      } finally {
        await rollBack(db);
      }
    });
  }

  write<T>(work: (tables: Tables) => Promise<T>): Promise<T> {
    return this.connected(async (db) => {
      try {
        await this.engine.begin(db, 'write');
        const { format, revision, stored } = await this.header(db);
        if (format < FORMAT) await migrate(db, this.engine, format);
        const tables = this.tables(db, FORMAT, revision);
        const result = await work(tables);
        if (tables.revision !== stored) {
          await db.updateTable('whospoke_store').set({ revision: tables.revision }).execute();
        }
        await this.engine.commit(db, tables.erased);
        return result;
      } catch (error) {
        await rollBack(db);
        throw error;
      }
    });
  }

  override async check(): Promise<Damage[]> {
    const found = await super.check();
    const fault = await this.connected((db) => this.engine.structuralFault(db));
    return fault === undefined ? found : [...found, { message: `The file is damaged: ${fault}` }];
  }

  /** By way of a file with no name, so that a slow reader holds up no writer. */
  protected async *snapshot(
    bytesOf: (tables: Tables) => AsyncGenerator<Uint8Array>,
  ): AsyncGenerator<Uint8Array> {
    const path = join(tmpdir(), `whospoke-${crypto.randomUUID()}`);
    const spool = await open(path, 'wx+', 0o600).catch(noRoomForExport);
    try {
      await rm(path);
      await this.read(async (tables) => {
        for await (const bytes of bytesOf(tables)) {
          await spool.appendFile(bytes).catch(noRoomForExport);
        }
      });
      yield* spool.createReadStream({ start: 0, highWaterMark: 2 ** 20 });
    } finally {
      await spool.close();
    }
  }

  close(): Promise<void> {
    return this.engine.db.destroy();
  }

  private connected<T>(work: (db: Database) => Promise<T>): Promise<T> {
    return this.engine.db.connection().execute(work);
  }

  private tables(db: Database, format: number, revision: number): Tables {
    return tablesOf(revision, (name) =>
      format === FORMAT || (format === 1 && FORMAT_1_TABLES.includes(name))
        ? new SqlTable(name, db, this.engine, format)
        : emptyTable(name),
    );
  }

  /** Read anew each time: another process may have migrated the store, or restored a backup. */
  private async header(db: Database): Promise<Header> {
    const { engine } = this;
    if (!(await engine.hasSchema(db))) return { format: 0, revision: 0, stored: 0 };
    const [row] = await execute<{ format: number; stored: number }>(
      db,
      `select ${engine.select('format', 'number')} as format,
        ${engine.select('revision', 'number')} as stored from whospoke_store`,
    );
    if (!(row?.format >= 1)) throw storeDamaged();
    if (row.format > FORMAT) {
      throw new WhospokeError(
        'newer-format',
        `The store at ${engine.location} has format ${row.format}, and this whospoke reads up ` +
          `to ${FORMAT}. Upgrade it.`,
      );
    }
    return { ...row, revision: row.stored + (row.format === 1 ? engine.lastChange() : 0) };
  }
}

/** After a full disk or a lost connection, there is no transaction left to end. */
const rollBack = (db: Database): Promise<unknown> => execute(db, 'rollback').catch(() => {});

function noRoomForExport(cause: unknown): never {
  const message =
    `An export passes through ${tmpdir()}, which cannot hold it (${describeError(cause).message}). ` +
    'Set TMPDIR to a folder with room.';
  throw new WhospokeError('store-full', message, { cause });
}
