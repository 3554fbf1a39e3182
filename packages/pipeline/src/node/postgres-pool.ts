import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import type { Client, ClientConfig, Pool, PoolClient, PoolConfig } from 'pg';
import { WhospokeError, describeError, type ErrorCode } from '../core/errors.js';
import { describeStore, isAmbiguous } from './location.js';
import { requirePeer } from './peers.js';

/** A server that owes an answer, or a connection, and sends nothing for this long is taken for lost. */
const SILENCE_MS = 10_000;
/** For this long afterwards requests fail at once, or those in a queue would each wait in turn. */
const RESPITE_MS = 1000;
const SILENT = `it has not answered for ${SILENCE_MS / 1000} s`;

const CODES_BY_SQLSTATE: Record<string, ErrorCode> = {
  '25006': 'store-read-only', // read_only_sql_transaction
  '42501': 'store-read-only', // insufficient_privilege
  '3D000': 'store-not-found', // invalid_catalog_name
  '53100': 'store-full', // disk_full
  XX001: 'store-damaged', // data_corrupted
};

type Connected = (error?: Error, client?: PoolClient, release?: PoolClient['release']) => void;

/** A pool that connects as psql would, notices a silent server, and outlives its restart. */
export function connectPostgres(url: string, config: PoolConfig = {}): Pool {
  const pg = requirePeer('pg');
  const spellings = sslAttempts(url);
  let silentAt = -Infinity;
  const noteSilence = (): void => void (silentAt = performance.now());

  class WatchedClient extends pg.Client {
    constructor(options?: ClientConfig) {
      super(options);
      Object.assign(this, { password: this.password ?? passwordFromFile });
      this.once('connect', () => watchForSilence(this, noteSilence));
      // A lost connection fails the query that uses it and leaves the pool. It also emits this
      // event, which would end the process if nobody listened.
      this.on('error', () => {});
    }
  }

  class PatientPool extends pg.Pool {
    override connect(): Promise<PoolClient>;
    override connect(callback: Connected): void;
    override connect(callback?: Connected): Promise<PoolClient> | void {
      if (!callback) return this.attempt(spellings);
      this.attempt(spellings).then(
        (client) => callback(undefined, client, client.release),
        callback,
      );
    }

    private async attempt(untried: readonly string[]): Promise<PoolClient> {
      if (performance.now() - silentAt < RESPITE_MS) throw new Error(SILENT);
      const tried = this.options.connectionString;
      try {
        return await super.connect();
      } catch (error) {
        const { message } = describeError(error);
        if (/connection timeout/.test(message)) {
          noteSilence();
          throw new Error(SILENT, { cause: error });
        }
        const others = untried.filter((spelling) => spelling !== tried);
        const isAboutSsl = /SSL|TLS/.test(message) || Object(error).code === '28000';
        if (others.length === 0 || !isAboutSsl) throw error;
        this.options.connectionString = others[0];
        return this.attempt(others);
      }
    }
  }

  return new PatientPool({
    connectionString: spellings[0],
    connectionTimeoutMillis: SILENCE_MS,
    keepAlive: true,
    allowExitOnIdle: true,
    Client: WatchedClient,
    ...config,
  }).on('error', () => {});
}

/** The URL with each `sslmode` to try, in libpq's order. pg itself never falls back. */
function sslAttempts(url: string): string[] {
  const query = new URLSearchParams(url.split('?').slice(1).join('?'));
  if (isAmbiguous(url) && !/^[^?#@]*@\/[^@]*$/.test(url)) return [url];
  const asked = query.get('sslmode') ?? process.env.PGSSLMODE;
  // pg's own ways to ask for TLS.
  const ownWays = ['ssl', 'sslrootcert', 'sslcert', 'sslnegotiation'];
  if (asked === 'no-verify' || (!asked && ownWays.some((name) => query.has(name)))) return [url];
  const modes: Record<string, string[]> = {
    allow: ['disable', 'prefer'],
    prefer: ['prefer', 'disable'],
    // With no authority of the user's own, only the host's name makes a certificate mean anything.
    'verify-ca': [query.has('sslrootcert') ? 'verify-ca' : 'verify-full'],
  };
  const start = `${url}${url.includes('?') ? '&' : '?'}uselibpqcompat=true&sslmode=`;
  return (modes[asked ?? 'prefer'] ?? [asked]).map((mode) => start + mode);
}

/** Reads `~/.pgpass` with the package that pg has for it, and warns of using by itself. */
function passwordFromFile(parameters: object): Promise<string | undefined> {
  const pgpass = createRequire(createRequire(import.meta.url).resolve('pg'))('pgpass');
  return new Promise((found) => pgpass(parameters, found));
}

/** Ends a connection on which a query has met silence. One that is merely idle is left alone. */
function watchForSilence(client: Client, onSilence: () => void): void {
  const socket = client.connection.stream as Socket;
  socket.setTimeout(SILENCE_MS).on('timeout', () => {
    const { bytesRead, bytesWritten } = socket;
    // If it was this thread that was held up, the answer is read before the next immediate.
    setImmediate(() => {
      const isStill = socket.bytesRead === bytesRead && socket.bytesWritten === bytesWritten;
      if (!isStill || Object(client).readyForQuery) return;
      onSilence();
      socket.destroy(new Error(SILENT));
    });
  });
}

/** Leaves out the cause, which for a malformed URL holds the password. */
export function explainPostgres(error: unknown, url: string): WhospokeError {
  const state = String(Object(error).code);
  const reason = isAmbiguous(url)
    ? `error ${state}. In a password, write characters such as @ / ? # as %40 %2F %3F %23`
    : describeError(error).message || state;
  const message = `Cannot use the store at ${describeStore(url)}: ${reason}.`;
  return new WhospokeError(CODES_BY_SQLSTATE[state] ?? 'store-unavailable', message);
}
