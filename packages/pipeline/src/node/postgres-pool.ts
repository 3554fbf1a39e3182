import type { Pool } from 'pg';
import { WhospokeError, describeError, type ErrorCode } from '../core/errors.js';
import { describeStore, isAmbiguous } from './location.js';
import { requirePeer } from './peers.js';

const CONNECT_TIMEOUT_MS = 30_000;

const CODES_BY_SQLSTATE: Record<string, ErrorCode> = {
  '25006': 'store-read-only', // read_only_sql_transaction
  '42501': 'store-read-only', // insufficient_privilege
  '3D000': 'store-not-found', // invalid_catalog_name
  '53100': 'store-full', // disk_full
};

/** A pool that outlives a restart of the server. */
export function connectPostgres(url: string): Pool {
  const { Pool } = requirePeer('pg');
  const pool = new Pool({
    connectionString: url,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    allowExitOnIdle: true,
  });
  // A lost connection fails the query that uses it and leaves the pool. It also emits an event,
  // which would end the process if nobody listened.
  pool.on('error', () => {});
  pool.on('connect', (client) => client.on('error', () => {}));
  return pool;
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
