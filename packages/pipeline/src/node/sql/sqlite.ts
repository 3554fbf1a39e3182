import { statSync } from 'node:fs';
import { chmod, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Kysely, SqliteAdapter, SqliteQueryCompiler, type DatabaseIntrospector } from 'kysely';
import { WhospokeError, describeError } from '../../core/errors.js';
import { REMEDY_FOR_DAMAGE, storeNotFound } from '../../store/faults.js';
import type { Store } from '../../store/store.js';
import { makeFolder } from '../folders.js';
import { SqlStore, execute, type Engine } from './sql-store.js';
import type { Database } from './sql-table.js';
import { PAGE_BYTES, SqliteFile, notAStore } from './sqlite-file.js';

const OWNER_ONLY = 0o600;

export async function openSqlite(path: string, create: boolean): Promise<Store> {
  await prepareFile(path, create).catch((cause: unknown) => {
    if (cause instanceof WhospokeError) throw cause;
    const message = `Cannot open the store at ${path}: ${describeError(cause).message}`;
    throw new WhospokeError('store-unavailable', message, { cause });
  });
  return SqlStore.open(sqliteEngine(new SqliteFile(path)), { mayBeBlank: true });
}

async function prepareFile(path: string, create: boolean): Promise<void> {
  const found = statSync(path, { throwIfNoEntry: false });
  // SQLite would take a file of one byte for an empty one, and write over it.
  if (found && (!found.isFile() || found.size === 1)) throw notAStore(path);
  if (!create) {
    if (!found) throw storeNotFound(path);
  } else if (!found) {
    makeFolder(dirname(path));
    await writeFile(path, '', { flag: 'a', mode: OWNER_ONLY });
  } else if (found.size === 0) {
    await chmod(path, OWNER_ONLY);
  }
}

/**
 * `secure_delete` zeroes what is deleted, but not the copies that are left behind when rows move
 * between pages. So a page of padding pushes all that is personal out to overflow pages, which
 * never move, and the small table of names is written afresh when it loses one.
 */
function sqliteEngine(file: SqliteFile): Engine {
  const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

  function text(selected: unknown): string {
    try {
      return utf8.decode(selected as Uint8Array);
    } catch (cause) {
      throw file.fault('store-damaged', `holds damaged text. ${REMEDY_FOR_DAMAGE}`, cause);
    }
  }

  async function tableNames(db: Database): Promise<string[]> {
    const query = `select cast(name as blob) as name from sqlite_schema where type <> 'index'`;
    return (await execute<{ name: unknown }>(db, query)).map(({ name }) => text(name));
  }

  /** Of all that Kysely can ask, its migrator wants only the tables' names. */
  const introspector = (db: Database): DatabaseIntrospector =>
    ({
      getTables: async () => (await tableNames(db)).map((name) => ({ name })),
    }) as DatabaseIntrospector;

  return {
    location: file.path,
    db: new Kysely({
      dialect: {
        createDriver: () => file,
        createAdapter: () => new SqliteAdapter(),
        createQueryCompiler: () => new SqliteQueryCompiler(),
        createIntrospector: introspector,
      },
    }),
    // libsql aborts the process on text that is not UTF-8, and damage can make text of any value.
    select: (column, type) => `cast(${column} as ${type === 'number' ? 'real' : 'blob'})`,
    text,
    columnTypes: { bytes: 'blob', padding: `padding blob default (zeroblob(${PAGE_BYTES})),` },
    format2Statements: [],
    schemaName: async () => undefined,
    lastChange: () => file.changedAt,

    async structuralFault(db) {
      const query =
        'select cast(integrity_check as blob) as verdict from pragma_integrity_check(1)';
      const [{ verdict }] = await execute<{ verdict: Uint8Array }>(db, query);
      const fault = new TextDecoder().decode(verdict).split('\n').at(-1);
      return fault === 'ok' ? undefined : fault;
    },

    async hasSchema(db) {
      const [{ entries, ours }] = await execute<{ entries: number; ours: number }>(
        db,
        `select count(*) as entries, total(name = 'whospoke_store') as ours from sqlite_schema`,
      );
      if (entries > 0 && ours === 0) throw notAStore(file.path);
      return ours > 0;
    },

    async begin(db, mode) {
      // Two readers that both turned to writing would deadlock, so a writer takes the lock first.
      await execute(db, mode === 'write' ? 'begin immediate' : 'begin');
    },

    async commit(db, erased) {
      if (erased === 'names') await rewriteSpeakers(db);
      file.checkInPlace();
      await execute(db, 'commit');
      file.checkInPlace();
      file.leaveLog();
    },
  };
}

async function rewriteSpeakers(db: Database): Promise<void> {
  await execute(db, 'create temp table kept as select * from whospoke_speakers');
  await execute(db, 'delete from whospoke_speakers');
  await execute(db, 'insert into whospoke_speakers select * from kept');
  await execute(db, 'drop table kept');
}
