import type { PostgresPoolConfig } from 'bullmq';
import { fromBytes, toBytes } from '../core/cbor.js';
import { WhospokeError } from '../core/errors.js';
import type { Job } from '../node/jobs.js';
import { isPostgresUrl } from '../node/location.js';
import { digest } from '../store/speech.js';

/** The number changes with the shape of jobs, so that no worker takes one that it would misread. */
export const QUEUE_NAME = 'jobs-1';

export interface Order {
  readonly job: Job;
  /** Stands for the background model that the job must be run with. */
  readonly background: string | undefined;
}

/**
 * A queued job's data. The outcome takes the place of the order: as a return value, with the names
 * in it, it would stay behind in BullMQ's log of events.
 */
export type Payload = { readonly order: string } | { readonly outcome: string };

/** BullMQ's tables are made on first use, in a schema of their own beside the store. */
export function connectionTo(db: string): PostgresPoolConfig {
  if (!isPostgresUrl(db)) {
    throw new WhospokeError('invalid-argument', 'The queue needs a store at a postgres:// URL.');
  }
  return { connectionString: db, schema: 'whospoke_queue', migrate: true };
}

export async function backgroundId(background?: Uint8Array): Promise<string | undefined> {
  return background && digest(background);
}

/** BullMQ keeps JSONB, which has no bytes or infinity, and reorders the keys of objects. */
export function pack(value: unknown): string {
  return Buffer.from(toBytes(value)).toString('base64');
}

export function unpack<T>(packed: string): T {
  return fromBytes(Buffer.from(packed, 'base64')) as T;
}
