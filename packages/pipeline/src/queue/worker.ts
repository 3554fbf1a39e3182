import type { Job as QueuedJob } from 'bullmq';
import { WhospokeError, describeError, type ErrorCode, type ErrorInfo } from '../core/errors.js';
import type { Job, Outcome } from '../node/jobs.js';
import { openStore } from '../node/open.js';
import { requirePeer } from '../node/peers.js';
import { explainPostgres } from '../node/postgres-pool.js';
import { WorkerPool } from '../node/worker-pool.js';
import {
  QUEUE_NAME,
  backgroundId,
  connectionTo,
  pack,
  unpack,
  type Order,
  type Payload,
} from './connection.js';

/** A dead worker's jobs go to another after about this long. Live workers renew their locks. */
const LOCK_MS = 10_000;
/** A job is given up when more workers than this have died on it. */
const MAX_STALLS = 3;
/** Faults that another attempt may not meet. */
const PASSING_FAULTS = new Set<ErrorCode>(['store-unavailable', 'internal']);

export interface WorkerConfig {
  /** A postgres:// URL. */
  readonly db: string;
  /** By default, one per core. */
  readonly threads?: number;
  /** For batches that use a background model of their own: the same one. */
  readonly background?: Uint8Array;
  readonly onJob?: (report: { kind: Job['kind']; error?: ErrorInfo }) => void;
  /** A fault that is no job's, such as a lost connection. The worker keeps trying. */
  readonly onError?: (error: ErrorInfo) => void;
}

export interface QueueWorker {
  /** Finishes the jobs under way. */
  close(): Promise<void>;
}

/** Runs the jobs that `runQueued` submits, on all cores, until it is closed. */
export async function startWorker(config: WorkerConfig): Promise<QueueWorker> {
  const { db, threads, background, onJob, onError } = config;
  const connection = connectionTo(db);
  const { Worker, createPostgresBackend } = requirePeer('bullmq');
  // Finds a wrong URL or a newer store now, and not at the first job.
  await (await openStore(db, { create: true })).close();
  const ownBackground = await backgroundId(background);
  const pool = new WorkerPool({ db, create: true, threads, settings: { background } });

  async function run(queued: QueuedJob<Payload>): Promise<void> {
    // A worker that died had got this far.
    if ('outcome' in queued.data) return;
    const order = unpack<Order>(queued.data.order);
    let outcome: Outcome;
    try {
      if (order.background !== ownBackground) {
        throw new WhospokeError(
          'invalid-background',
          'A worker has another background model than this batch. Give both the same one.',
        );
      }
      outcome = { ok: true, value: await pool.run(order.job) };
    } catch (cause) {
      outcome = { ok: false, error: describeError(cause) };
      const isLastAttempt = queued.attemptsMade + 1 >= (queued.opts.attempts ?? 1);
      if (PASSING_FAULTS.has(outcome.error.code) && !isLastAttempt) throw cause;
    }
    await queued.updateData({ outcome: pack(outcome) });
    onJob?.({ kind: order.job.kind, error: outcome.ok ? undefined : outcome.error });
  }

  const worker = new Worker(
    QUEUE_NAME,
    run,
    {
      connection,
      concurrency: pool.threads,
      lockDuration: LOCK_MS,
      stalledInterval: LOCK_MS / 2,
      maxStalledCount: MAX_STALLS,
    },
    createPostgresBackend,
  );
  worker.on('error', (error) => onError?.(describeError(explainPostgres(error, db))));
  const close = (): Promise<void> => worker.close().finally(() => pool.close());
  try {
    await worker.waitUntilReady();
  } catch (error) {
    await close();
    throw explainPostgres(error, db);
  }
  return { close };
}
