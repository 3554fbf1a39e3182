import { setTimeout as sleep } from 'node:timers/promises';
import { Kysely, PostgresAdapter, PostgresDialect, type PostgresPool } from 'kysely';
import type { Pool, PoolClient } from 'pg';
import { WhospokeError } from '../../core/errors.js';
import { UnconfirmedWrite } from '../../store/faults.js';
import type { Store } from '../../store/store.js';
import { describeStore } from '../location.js';
import { connectPostgres, explainPostgres } from '../postgres-pool.js';
import { LOCK_PATIENCE_MS, MAX_RETRY_MS, SqlStore, execute, type Engine } from './sql-store.js';
import type { Database } from './sql-table.js';

/** "whospoke" in ASCII. */
const WRITE_LOCK = 0x77686f73706f6b65n;

/** Plain vacuuming locks out neither readers nor writers. */
const VACUUM = `vacuum (skip_locked, index_cleanup on, truncate off) whospoke_speakers,
  whospoke_recordings, whospoke_models, whospoke_conversations, whospoke_appearances, whospoke_parts`;

/** The planner's statistics would keep samples of a column. Restating its type drops those it has. */
const withoutSamples = (table: string, column: string, type: string): string =>
  `alter table whospoke_${table} alter ${column} type ${type}, alter ${column} set statistics 0`;

export function openPostgres(url: string, create: boolean): Promise<Store> {
  return SqlStore.open(postgresEngine(url), { mayBeBlank: create });
}

function postgresEngine(url: string): Engine {
  const location = describeStore(url);
  let hasSchema = false;
  return {
    location,
    db: new Kysely({ dialect: new Dialect({ pool: explaining(connectPostgres(url), url) }) }),
    // pg hands over a bigint as text.
    select: (column, type) => (type === 'number' ? `cast(${column} as double precision)` : column),
    text: String,
    columnTypes: { bytes: 'bytea', padding: '' },
    format2Statements: [
      'alter table whospoke_store alter revision type bigint',
      withoutSamples('speakers', 'name', 'text'),
      withoutSamples('speakers', 'name_key', 'text'),
      withoutSamples('recordings', 'label', 'text'),
      withoutSamples('models', 'data', 'bytea'),
      withoutSamples('conversations', 'details', 'text'),
      withoutSamples('parts', 'data', 'bytea'),
    ],
    schemaName: async (db) =>
      (await execute<{ name: string }>(db, 'select current_schema() as name'))[0].name,
    structuralFault: async () => undefined,
    lastChange: () => 0,

    async hasSchema(db) {
      // Unlike to_regclass, a query sees tables made while this transaction waited for the lock.
      const query = `select from pg_tables
        where tablename = 'whospoke_store' and schemaname = current_schema()`;
      return (hasSchema ||= (await execute(db, query)).length > 0);
    },

    async begin(db, mode) {
      if (mode === 'write') return beginWrite(db, location);
      // A migration rewrites this table, and to a snapshot from before that it would look empty.
      const lock = hasSchema ? '; lock whospoke_store in access share mode' : '';
      await execute(db, `begin isolation level repeatable read, read only${lock}`);
    },

    async commit(db, erased) {
      await execute(db, 'commit').catch((error: WhospokeError) => {
        throw error.code === 'store-unavailable' ? new UnconfirmedWrite(error) : error;
      });
      // The erasure stands, whatever becomes of this.
      if (erased) await execute(db, VACUUM).catch(() => {});
    },
  };
}

/** Asks for the lock again and again, since a server that kept us waiting would seem silent. */
async function beginWrite(db: Database, location: string): Promise<void> {
  // The timeout frees the lock of a writer that the network has cut off.
  await execute(
    db,
    `begin isolation level read committed;
    set local idle_in_transaction_session_timeout = ${LOCK_PATIENCE_MS / 2}`,
  );
  const deadline = Date.now() + LOCK_PATIENCE_MS;
  const query = `select where pg_try_advisory_xact_lock(${WRITE_LOCK})`;
  for (let pause = 1; (await execute(db, query)).length === 0; pause *= 2) {
    if (Date.now() > deadline) {
      const message = `The store at ${location} stays locked by another process.`;
      throw new WhospokeError('store-unavailable', message);
    }
    await sleep(Math.min(pause, MAX_RETRY_MS));
  }
}

/** Migrations run under the write lock. Kysely's own belongs to the session, which a pooler shares. */
class Dialect extends PostgresDialect {
  override createAdapter(): PostgresAdapter {
    const nothing = async (): Promise<void> => {};
    return Object.assign(new PostgresAdapter(), {
      acquireMigrationLock: nothing,
      releaseMigrationLock: nothing,
    });
  }
}

/** Many of pg's errors are plain ones, which can be told from others only where they arise. */
function explaining(pool: Pool, url: string): PostgresPool {
  const fail = (error: unknown): never => {
    throw explainPostgres(error, url);
  };
  // For a malformed URL, pg throws where it should reject.
  const connect = async (): Promise<PoolClient> => pool.connect();
  return {
    async connect() {
      const client = await connect().catch(fail);
      const query = (text: string, values: unknown[]): unknown =>
        client.query(text, values).catch(fail);
      return { query, release: client.release } as Awaited<ReturnType<PostgresPool['connect']>>;
    },
    end: () => pool.end(),
  };
}
