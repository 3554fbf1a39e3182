import type { BackendFactory, PgPool, PostgresConnectionOptions } from 'bullmq';
import type { PostgresQueueBackend } from 'bullmq';
import type { Pool, QueryResult } from 'pg';
import { fromBytes, toBytes } from '../core/cbor.js';
import { WhospokeError } from '../core/errors.js';
import type { Job } from '../node/jobs.js';
import { isPostgresUrl } from '../node/location.js';
import { requirePeer } from '../node/peers.js';
import { connectPostgres, explainPostgres } from '../node/postgres-pool.js';

/**
 * Jobs that name files wait apart from those that need only the store, which a machine can do
 * without seeing the files. The number changes with the shape of jobs, so that no worker takes one
 * that it would misread.
 */
export const QUEUE_NAMES = { files: 'jobs-2', store: 'store-jobs-2' };

export interface QueueChoice {
  /** Only for jobs whose audio is in the store, as that of a kept conversation is. */
  readonly storeOnly?: boolean;
}

/** Starts the id of a job that was given none, so that only its submitter can ever collect it. */
export const UNNAMED_PREFIX = 'unnamed-';

const SCHEMA = 'whospoke_queue';

export interface Order {
  readonly job: Job;
  /** Stands for the background model that the job must be run with. */
  readonly background: string | undefined;
  readonly notesSkippedTracks: boolean;
}

/**
 * A queued job's data: its order, and later its report. As a return value, with the names in it,
 * that would stay behind in BullMQ's log of events. A job that has neither was cancelled.
 */
export interface Payload {
  readonly order?: string;
  readonly report?: string;
}

/** BullMQ keeps JSONB, which has no bytes or infinity, and reorders the keys of objects. */
export const pack = (value: unknown): string => Buffer.from(toBytes(value)).toString('base64');

export const unpack = <T>(packed: string): T => fromBytes(Buffer.from(packed, 'base64')) as T;

export function checkQueueUrl(db: string): void {
  if (isPostgresUrl(db)) return;
  throw new WhospokeError('invalid-argument', 'The queue needs a store at a postgres:// URL.');
}

/**
 * The queue's tables, in a schema of their own beside the store. BullMQ would choose the schema
 * as it connects, which PgBouncer refuses and a URL's own `options` override. So each query
 * chooses it here, for the length of a transaction.
 */
export class QueueTables {
  private constructor(private readonly pool: Pool) {}

  /** Makes the tables on first use. */
  static async open(db: string): Promise<QueueTables> {
    const { runMigrations } = requirePeer('bullmq');
    const pool = connectPostgres(db);
    try {
      const client = await pool.connect();
      await runMigrations(client, SCHEMA).finally(() => client.release());
      return new QueueTables(pool);
    } catch (error) {
      await pool.end();
      throw explainPostgres(error, db);
    }
  }

  /** For BullMQ's `Queue` and `Worker`, with this object as their connection. */
  readonly backend: BackendFactory<PostgresQueueBackend, PostgresConnectionOptions> = (
    name,
    options,
  ) => {
    const { PostgresConnection, PostgresQueueBackend } = requirePeer('bullmq');
    const connection = new PostgresConnection(options.connection);
    // It would look for its tables in its default schema.
    connection.waitUntilReady = async () => {};
    return new PostgresQueueBackend(connection, name, options);
  };

  get connection(): PgPool {
    const { pool } = this;
    const connection = { connect: () => pool.connect(), on: pool.on.bind(pool), end: () => {} };
    return { ...connection, query: this.query.bind(this) } as unknown as PgPool;
  }

  async query(text: string, values?: unknown[]): Promise<QueryResult> {
    const client = await this.pool.connect();
    try {
      await client.query(`begin; set local search_path to ${SCHEMA}`);
      const result = await client.query(text, values);
      await client.query('commit');
      client.release();
      return result;
    } catch (error) {
      // Closing the connection rolls back.
      client.release(true);
      throw error;
    }
  }

  async close(): Promise<void> {
    if (!this.pool.ending) await this.pool.end();
  }
}
