import { chmodSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { Kysely, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler, sql } from 'kysely';
import { WhospokeError, describeError } from '../../core/errors.js';
import { storeNotFound } from '../../store/faults.js';
import type { Store } from '../../store/store.js';
import { requirePeer } from '../peers.js';
import type { Engine } from './engine.js';
import { LibsqlDriver, SQLITE, sqliteCode } from './libsql-driver.js';
import type { Database } from './schema.js';
import { SqlStore } from './sql-store.js';

const PAGE_BYTES = 4096;
const OWNER_ONLY = 0o600;

// The journal stays SQLite's default, which is deleted at each commit. A write-ahead log would
// keep erased speech, and cannot be read from a read-only folder.
const PRAGMAS = [`page_size = ${PAGE_BYTES}`, 'secure_delete = on', 'temp_store = memory'];

export async function openSqlite(path: string, create: boolean): Promise<Store> {
  const Libsql = requireLibsql();
  let database;
  try {
    prepareFile(path, create);
    // Absolute, or libsql would take some names for URLs and ":memory:" for no file at all.
    database = new Libsql(resolve(path));
  } catch (cause) {
    if (cause instanceof WhospokeError) throw cause;
    const message = `Cannot open the store at ${path}: ${describeError(cause).message}`;
    throw new WhospokeError('store-unavailable', message, { cause });
  }
  const driver = new LibsqlDriver(database, PRAGMAS);
  return SqlStore.open(sqliteEngine(path, driver), { mayBeBlank: true });
}

/** libsql finds its binary through a process report, which would look up every socket in DNS. */
function requireLibsql(): typeof import('libsql') {
  const report: { excludeNetwork?: boolean } = Object(process.report);
  const { excludeNetwork } = report;
  report.excludeNetwork = true;
  try {
    return requirePeer('libsql');
  } finally {
    report.excludeNetwork = excludeNetwork;
  }
}

function prepareFile(path: string, create: boolean): void {
  const found = statSync(path, { throwIfNoEntry: false });
  // SQLite would take a file of one byte for an empty one, and write over it.
  if (found && (!found.isFile() || found.size === 1)) throw notAStore(path);
  if (!create) {
    if (!found) throw storeNotFound(path);
  } else if (!found) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, '', { flag: 'a', mode: OWNER_ONLY });
  } else if (found.size === 0) {
    chmodSync(path, OWNER_ONLY);
  }
}

/**
 * `secure_delete` zeroes what is deleted, but not the copies that are left behind when rows move
 * between pages. So a page of padding pushes speech, labels and models out to overflow pages,
 * which never move, and the small table of names is written afresh when it loses one.
 */
function sqliteEngine(path: string, driver: LibsqlDriver): Engine {
  return {
    location: path,
    db: new Kysely({
      dialect: {
        createDriver: () => driver,
        createAdapter: () => new SqliteAdapter(),
        createQueryCompiler: () => new SqliteQueryCompiler(),
        createIntrospector: (db) => new SqliteIntrospector(db),
      },
    }),
    columnTypes: { bytes: 'blob', padding: `padding blob default (zeroblob(${PAGE_BYTES})),` },
    async hasSchema(db) {
      const { rows } = await sql<{ name: string }>`select name from sqlite_schema`.execute(db);
      if (rows.length === 0) return false;
      if (rows.some(({ name }) => name === 'whospoke_store')) return true;
      throw notAStore(path);
    },
    // The transaction began with the lock.
    async lock() {},
    scrubNames: rewriteSpeakers,
    explain: (error) => explain(error, path),
  };
}

async function rewriteSpeakers(db: Database): Promise<void> {
  await sql`create temp table kept as select * from whospoke_speakers`.execute(db);
  await sql`delete from whospoke_speakers`.execute(db);
  await sql`insert into whospoke_speakers select * from kept`.execute(db);
  await sql`drop table kept`.execute(db);
}

function notAStore(path: string): WhospokeError {
  return new WhospokeError(
    'store-damaged',
    `${path} is not a whospoke store. It was left as it is.`,
  );
}

function explain(cause: unknown, path: string): WhospokeError | undefined {
  const { message } = describeError(cause);
  const fault = (code: WhospokeError['code'], text: string): WhospokeError =>
    new WhospokeError(code, `The store at ${path} ${text}`, { cause });
  switch (sqliteCode(cause)) {
    case undefined:
      return undefined;
    case SQLITE.notADatabase:
      return notAStore(path);
    case SQLITE.busy:
      return fault('store-unavailable', 'stays locked by another process.');
    case SQLITE.readOnly:
    case SQLITE.cannotOpen:
      return fault('store-read-only', 'cannot be written. Check its and its folder’s permissions.');
    case SQLITE.full:
      return fault('store-full', 'cannot grow: the disk is full. What it held is safe.');
    case SQLITE.io:
      return fault('store-unavailable', 'met a disk error. Is the disk or your quota full?');
    default:
      return fault('store-damaged', `is damaged (${message}). Restore it from a backup.`);
  }
}
