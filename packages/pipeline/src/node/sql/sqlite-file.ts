import { closeSync, existsSync, openSync, readSync, statSync, type BigIntStats } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DummyDriver, type CompiledQuery, type DatabaseConnection, type QueryResult } from 'kysely';
import type Libsql from 'libsql';
import pLimit from 'p-limit';
import { WhospokeError, describeError, type ErrorCode } from '../../core/errors.js';
import { REMEDY_FOR_DAMAGE } from '../../store/faults.js';
import { requirePeer } from '../peers.js';
import { LOCK_PATIENCE_MS, MAX_RETRY_MS } from './sql-store.js';

export const PAGE_BYTES = 4096;
/** File times are this coarse, so a second change within it may not show. */
const FILE_CLOCK_MS = 20;
/** A write that is under way in a replaced file has this long to take its journal away. */
const JOURNAL_PATIENCE_MS = 2000;

// The journal stays SQLite's default, which is deleted at each commit. A write-ahead log would
// keep erased speech, and cannot be read from a read-only folder.
const PRAGMAS = `pragma page_size = ${PAGE_BYTES}; pragma secure_delete = on; pragma temp_store = memory`;

/** SQLite keeps its pages and schema while two counts are unchanged, which a copied file may share. */
const FORGET_CACHES = 'pragma shrink_memory; pragma writable_schema = reset';

/** Primary result codes. */
const SQLITE = {
  busy: 5,
  readOnly: 8,
  io: 10,
  full: 13,
  cannotOpen: 14,
  notADatabase: 26,
} as const;

const identityOf = ({ dev, ino }: BigIntStats): string => `${dev} ${ino}`;

/**
 * Kysely's driver for the file at a path, whichever file that is. Each use begins by looking at the
 * path, so after a backup is restored every thread reads the backup, and after a deletion none reads.
 */
export class SqliteFile extends DummyDriver implements DatabaseConnection {
  /** When the file last changed, in microseconds. */
  changedAt = 0;
  /** Absolute, or libsql would take some names for URLs and ":memory:" for no file at all. */
  private readonly absolute: string;
  private readonly inTurn = pLimit(1);
  private release = (): void => {};
  private opened?: { database: Libsql.Database; identity: string };
  private statements = new Map<string, Libsql.Statement>();
  /** The file's size and times when SQLite's caches were last known to be true. */
  private cachedAt?: string;
  private heldData = false;

  constructor(readonly path: string) {
    super();
    this.absolute = resolve(path);
  }

  override acquireConnection(): Promise<DatabaseConnection> {
    return new Promise((acquired, failed) => {
      this.inTurn(async () => {
        await this.followPath();
        await new Promise<void>((release) => {
          this.release = release;
          acquired(this);
        });
      }).catch(failed);
    });
  }

  override async releaseConnection(): Promise<void> {
    this.release();
  }

  override destroy(): Promise<void> {
    return this.inTurn(async () => this.closeFile());
  }

  async executeQuery<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    const rows = await this.patiently(() => {
      const statement = this.statements.get(sql) ?? this.opened!.database.prepare(sql);
      this.statements.set(sql, statement);
      if (statement.reader) return (statement.all(parameters) as object[]).map(withByteArrays);
      statement.run(parameters);
      return [];
    });
    return { rows: rows as Row[] };
  }

  streamQuery(): never {
    throw new Error('The store does not stream queries.');
  }

  /** Throws if the open file is no longer the one at the path, where a write to it would be lost. */
  checkInPlace(): void {
    if (identityOf(this.stat()) === this.opened?.identity) return;
    throw this.fault('store-unavailable', 'was replaced while it was being written. Try again.');
  }

  /** Undoes another program's switch to a write-ahead log, which would keep what is erased. */
  leaveLog(): void {
    try {
      this.opened?.database.exec('pragma journal_mode = delete');
    } catch {
      // That program still has the file open. The next write tries again.
    }
  }

  fault(code: ErrorCode, text: string, cause?: unknown): WhospokeError {
    return new WhospokeError(code, `The store at ${this.path} ${text}`, { cause });
  }

  private async followPath(): Promise<void> {
    const stats = this.stat();
    const { size, mtimeNs, ctimeNs, ctimeMs } = stats;
    const state = `${identityOf(stats)} ${size} ${mtimeNs} ${ctimeNs}`;
    if (state === this.cachedAt) return;
    // `cp` begins by emptying the file, and a write at that moment would be mixed into the copy.
    if (size === 0n && this.heldData) throw this.fault('store-unavailable', 'has been emptied.');
    this.heldData = size > 0n && !existsSync(`${this.absolute}-journal`);

    await this.refuseForeignLogs(
      this.opened !== undefined && this.opened.identity !== identityOf(stats),
    );
    if (this.opened?.identity === identityOf(stats)) await this.exec(FORGET_CACHES);
    else await this.openFile(identityOf(stats));
    this.changedAt = Number(ctimeNs / 1000n);
    this.cachedAt = Math.abs(Date.now() - Number(ctimeMs)) > FILE_CLOCK_MS ? state : undefined;
  }

  private stat(): BigIntStats {
    try {
      return statSync(this.absolute, { bigint: true });
    } catch (cause) {
      this.cachedAt = undefined;
      const { code, message } = describeError(cause);
      const text = code === 'file-not-found' ? 'is gone.' : `cannot be reached: ${message}`;
      throw this.fault('store-unavailable', text, cause);
    }
  }

  /** SQLite would apply another file's journal or write-ahead log to this one, and so ruin it. */
  private async refuseForeignLogs(wasReplaced: boolean): Promise<void> {
    const file = await realpath(this.absolute).catch(() => this.absolute);
    const [journal, log] = [`${file}-journal`, `${file}-wal`];
    for (let waited = 0; wasReplaced && existsSync(journal); waited += MAX_RETRY_MS) {
      if (waited > JOURNAL_PATIENCE_MS) throw this.leftOver(journal);
      await sleep(MAX_RETRY_MS);
    }
    if (statSync(log, { throwIfNoEntry: false })?.size && (wasReplaced || !keepsLog(file))) {
      throw this.leftOver(log);
    }
  }

  private leftOver(path: string): WhospokeError {
    const text = `cannot be used while ${path} is there, which belongs to an earlier file. Delete it.`;
    return this.fault('store-unavailable', text);
  }

  private async openFile(identity: string): Promise<void> {
    this.closeFile();
    const Database = requireLibsql();
    try {
      this.opened = { database: new Database(this.absolute), identity };
    } catch (cause) {
      throw this.fault(
        'store-unavailable',
        `cannot be opened: ${describeError(cause).message}`,
        cause,
      );
    }
    await this.exec(PRAGMAS).catch((error: unknown) => {
      this.closeFile();
      throw error;
    });
  }

  private closeFile(): void {
    this.opened?.database.close();
    this.opened = this.cachedAt = undefined;
    this.statements = new Map();
  }

  /** For pragmas, which act when they are prepared and so cannot be prepared once. */
  private exec(statements: string): Promise<unknown> {
    return this.patiently(() => this.opened!.database.exec(statements));
  }

  /** Waits for locks here, since SQLite's own wait would block the thread. */
  private async patiently<T>(run: () => T): Promise<T> {
    const deadline = Date.now() + LOCK_PATIENCE_MS;
    for (let pause = 1; ; pause = Math.min(2 * pause, MAX_RETRY_MS)) {
      try {
        return run();
      } catch (error) {
        if (sqliteCode(error) !== SQLITE.busy || Date.now() > deadline) throw this.explain(error);
        await sleep(pause);
      }
    }
  }

  private explain(cause: unknown): unknown {
    const fault = (code: ErrorCode, text: string): unknown => this.fault(code, text, cause);
    switch (sqliteCode(cause)) {
      case undefined:
        return cause;
      case SQLITE.notADatabase:
        return notAStore(this.path);
      case SQLITE.busy:
        return fault('store-unavailable', 'stays locked by another process.');
      case SQLITE.readOnly:
      case SQLITE.cannotOpen:
        return fault(
          'store-read-only',
          'cannot be written. Check its and its folder’s permissions.',
        );
      case SQLITE.full:
        return fault('store-full', 'is unchanged: the disk is full. Make room, and try again.');
      case SQLITE.io:
        return fault('store-unavailable', 'met a disk error. Is the disk or your quota full?');
      default:
        return fault(
          'store-damaged',
          `is damaged (${describeError(cause).message}). ${REMEDY_FOR_DAMAGE}`,
        );
    }
  }
}

export function notAStore(path: string): WhospokeError {
  const message = `${path} is not a whospoke store. It was left as it is.`;
  return new WhospokeError('store-damaged', message);
}

/** Whether another program has switched the file to a write-ahead log, by its header's read version. */
function keepsLog(path: string): boolean {
  const version = new Uint8Array(1);
  const descriptor = openSync(path, 'r');
  try {
    readSync(descriptor, version, { position: 19 });
  } finally {
    closeSync(descriptor);
  }
  return version[0] === 2;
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

function withByteArrays(row: object): object {
  for (const [column, value] of Object.entries(row)) {
    if (value instanceof ArrayBuffer) Reflect.set(row, column, new Uint8Array(value));
  }
  return row;
}

function sqliteCode(error: unknown): number | undefined {
  return error instanceof Error && 'rawCode' in error ? Number(error.rawCode) & 0xff : undefined;
}
