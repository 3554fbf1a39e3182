import { setTimeout as sleep } from 'node:timers/promises';
import {
  CompiledQuery,
  SqliteDriver,
  type DatabaseConnection,
  type QueryResult,
  type SqliteDatabase,
} from 'kysely';
import type Libsql from 'libsql';

const LOCK_PATIENCE_MS = 120_000;
const MAX_RETRY_MS = 50;

/** Kysely's driver for better-sqlite3, with what libsql and several writers need. */
export class LibsqlDriver extends SqliteDriver {
  private readonly database: Libsql.Database;
  private readonly connection: DatabaseConnection;

  constructor(database: Libsql.Database, pragmas: readonly string[]) {
    const connection = new LibsqlConnection(database);
    super({
      database: database as unknown as SqliteDatabase,
      async onCreateConnection() {
        for (const pragma of pragmas) {
          await connection.executeQuery(CompiledQuery.raw(`pragma ${pragma}`));
        }
      },
    });
    this.database = database;
    this.connection = connection;
  }

  override async acquireConnection(): Promise<DatabaseConnection> {
    await super.acquireConnection();
    return this.connection;
  }

  /** Takes the write lock first: two readers that both turn to writing would deadlock. */
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw('begin immediate'));
  }

  /** On a full disk, SQLite has already rolled back. */
  override async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
    if (this.database.inTransaction) await super.rollbackTransaction(connection);
  }
}

class LibsqlConnection implements DatabaseConnection {
  private readonly statements = new Map<string, Libsql.Statement>();

  constructor(private readonly database: Libsql.Database) {}

  /** Waits for locks here, since SQLite's own wait would block the thread. */
  async executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    const deadline = Date.now() + LOCK_PATIENCE_MS;
    for (let pause = 1; ; pause = Math.min(2 * pause, MAX_RETRY_MS)) {
      try {
        return { rows: this.run(query) as Row[] };
      } catch (error) {
        if (sqliteCode(error) !== SQLITE.busy || Date.now() > deadline) throw error;
        await sleep(pause);
      }
    }
  }

  streamQuery(): never {
    throw new Error('The store does not stream queries.');
  }

  private run({ sql, parameters }: CompiledQuery): object[] {
    const statement = this.statements.get(sql) ?? this.database.prepare(sql);
    this.statements.set(sql, statement);
    if (statement.reader) return (statement.all(parameters) as object[]).map(withByteArrays);
    statement.run(parameters);
    return [];
  }
}

function withByteArrays(row: object): object {
  for (const [column, value] of Object.entries(row)) {
    if (value instanceof ArrayBuffer) Reflect.set(row, column, new Uint8Array(value));
  }
  return row;
}

/** Primary result codes. */
export const SQLITE = {
  busy: 5,
  readOnly: 8,
  io: 10,
  full: 13,
  cannotOpen: 14,
  notADatabase: 26,
} as const;

export function sqliteCode(error: unknown): number | undefined {
  return error instanceof Error && 'rawCode' in error ? Number(error.rawCode) & 0xff : undefined;
}
