import type { Job as QueuedJob } from 'bullmq';
import { WhospokeError, describeError, errorFrom } from '../core/errors.js';
import type { ErrorCode, ErrorInfo } from '../core/errors.js';
import { METHOD_NAMES } from '../methods/index.js';
import { pinConfig, type MethodConfig } from '../node/config.js';
import { reportOf, type Job, type JobControl, type JobResult } from '../node/jobs.js';
import { openStore } from '../node/open.js';
import { requirePeer } from '../node/peers.js';
import { explainPostgres } from '../node/postgres-pool.js';
import { WorkerPool, threadCount } from '../node/worker-pool.js';
import { digest } from '../store/speech.js';
import {
  QUEUE_NAMES,
  QueueTables,
  UNNAMED_PREFIX,
  checkQueueUrl,
  pack,
  unpack,
  type Order,
  type Payload,
  type QueueChoice,
} from './connection.js';

/** A dead worker's jobs go to another after about this long. Live workers renew their locks. */
const LOCK_MS = 10_000;
/** A job is given up when more workers than this have died on it. */
const MAX_STALLS = 3;
/** How often a job reports its progress, and learns whether it is still wanted. */
const REPORT_MS = 1000;
/** How often an idle worker looks for work, since PgBouncer may drop the notice of it. */
const IDLE_SECONDS = 1;
/**
 * How long a result waits for a submitter that has gone. One with no id of the caller's may hold a
 * batch's enrolment speech, which no erasure reaches, so it waits only long enough for an outage.
 */
const KEEP_MS = { named: 24 * 3_600_000, unnamed: 600_000 };
const SWEEP_MS = 60_000;
const SWEEP = `delete from job
  where finished_at_ms < $1 or (finished_at_ms < $2 and starts_with(id, '${UNNAMED_PREFIX}'))`;
/** Faults that another attempt may not meet. */
const PASSING_FAULTS = new Set<ErrorCode>(['store-unavailable', 'internal']);

export interface WorkerConfig
  extends QueueChoice, Pick<MethodConfig, 'models' | 'provider' | 'embedders' | 'onDownload'> {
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

/**
 * Runs the queue's jobs on all cores, until it is closed.
 *
 * @example
 * const worker = await startWorker({ db: 'postgres://host/voices' });
 * process.once('SIGTERM', () => worker.close());
 */
export async function startWorker(config: WorkerConfig): Promise<QueueWorker> {
  const { db, background, embedders, models, provider, onDownload, onJob, onError } = config;
  const threads = threadCount(config);
  checkQueueUrl(db);
  // Finds a wrong URL or a newer store now, and not at the first job.
  await (await openStore(db, { create: true })).close();
  // Each job names its method, so the worker gets ready for all of them.
  const own = { models, provider, embedders, method: 'ubm', settings: { background } };
  const pinned = await pinConfig({ ...own, onDownload, onWarning() {} }, { methods: METHOD_NAMES });
  const { unavailable, disabled } = pinned.models;
  if (unavailable && !disabled) {
    const message = `Jobs that need the missing network will fail here. ${unavailable}`;
    onError?.({ code: 'models-unavailable', message });
  }
  const ownBackground = background && (await digest(background));
  const tables = await QueueTables.open(db);
  const pool = new WorkerPool({ ...pinned, db, create: true, threads });
  const complain = (error: unknown): void => onError?.(describeError(explainPostgres(error, db)));

  async function fulfill(order: Order, control: JobControl): Promise<JobResult<Job>> {
    if (order.background !== ownBackground) {
      throw new WhospokeError(
        'invalid-background',
        'A worker has another background model than this batch. Give both the same one.',
      );
    }
    const { method } = order.job;
    if (![...METHOD_NAMES, ...Object.keys(embedders ?? {})].includes(method!)) {
      const message = `A worker has no embedder called "${method}". Add it to every worker.`;
      throw new WhospokeError('models-unavailable', message);
    }
    return pool.run(order.job, control);
  }

  async function isWanted({ queueName, id }: QueuedJob): Promise<boolean> {
    const wanted = `select from job where queue = $1 and id = $2 and data <> '{}'`;
    return (await tables.query(wanted, [queueName, id])).rowCount === 1;
  }

  async function run(queued: QueuedJob<Payload>): Promise<void> {
    // It was cancelled, or a worker that died had got as far as its outcome.
    if (!queued.data.order) return;
    const order = unpack<Order>(queued.data.order);
    const stop = new AbortController();
    let progress = 0;
    const checkIn = async (): Promise<void> =>
      (await isWanted(queued)) ? queued.updateProgress(progress) : stop.abort();
    const timer = setInterval(() => checkIn().catch(complain), REPORT_MS);
    const onProgress = (fraction: number): void => void (progress = fraction);
    const control = { signal: stop.signal, onProgress };
    const report = await reportOf((own) => fulfill(order, own), control, order.notesSkippedTracks);
    clearInterval(timer);

    const error = report.outcome.ok ? undefined : report.outcome.error;
    const isLastAttempt = queued.attemptsMade + 1 >= (queued.opts.attempts ?? 1);
    if (!(await isWanted(queued))) queued.opts.removeOnComplete = true;
    else if (error && PASSING_FAULTS.has(error.code) && !isLastAttempt) throw errorFrom(error);
    else await queued.updateData({ report: pack(report) });
    onJob?.({ kind: order.job.kind, error });
  }

  const options = {
    connection: tables.connection,
    concurrency: threads,
    drainDelay: IDLE_SECONDS,
    runRetryDelay: IDLE_SECONDS * 1000,
    lockDuration: LOCK_MS,
    stalledInterval: LOCK_MS / 2,
    maxStalledCount: MAX_STALLS,
  };
  const { Worker } = requirePeer('bullmq');
  const names = config.storeOnly ? [QUEUE_NAMES.store] : Object.values(QUEUE_NAMES);
  const workers = names.map((name) =>
    new Worker(name, run, options, tables.backend).on('error', complain),
  );
  const sweep = (): Promise<unknown> =>
    tables.query(SWEEP, [Date.now() - KEEP_MS.named, Date.now() - KEEP_MS.unnamed]).catch(complain);
  await sweep();
  const sweeper = setInterval(sweep, SWEEP_MS);
  return {
    async close() {
      clearInterval(sweeper);
      await Promise.all(workers.map((worker) => worker.close())).finally(() =>
        Promise.all([pool.close(), tables.close()]),
      );
    },
  };
}
