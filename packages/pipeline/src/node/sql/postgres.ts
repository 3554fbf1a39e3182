import { Kysely, PostgresDialect, sql, type PostgresPool } from 'kysely';
import type { Pool, PoolClient } from 'pg';
import type { Store } from '../../store/store.js';
import { describeStore } from '../location.js';
import { connectPostgres, explainPostgres } from '../postgres-pool.js';
import { SqlStore } from './sql-store.js';

/** "whospoke" in ASCII. */
const WRITE_LOCK = 0x77686f73706f6b65n;

export function openPostgres(url: string, create: boolean): Promise<Store> {
  return SqlStore.open(
    {
      location: describeStore(url),
      db: new Kysely({
        dialect: new PostgresDialect({ pool: explaining(connectPostgres(url), url) }),
      }),
      columnTypes: { bytes: 'bytea', padding: '' },
      async hasSchema(db) {
        // Unlike to_regclass, a query sees tables made while this transaction waited for the lock.
        const { rows } = await sql`select from pg_tables
          where tablename = 'whospoke_store' and schemaname = current_schema()`.execute(db);
        return rows.length > 0;
      },
      async lock(transaction) {
        await sql`select pg_advisory_xact_lock(${WRITE_LOCK})`.execute(transaction);
      },
      // Dead rows are the server's to vacuum.
      async scrubNames() {},
      explain: () => undefined,
    },
    { mayBeBlank: create },
  );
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
