import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { JobsOptions } from 'bullmq';
import pLimit from 'p-limit';
import { describeError, type ErrorInfo } from '../core/errors.js';
import { settingsFor } from '../methods/index.js';
import { inOrder, type BatchControl } from '../node/batch.js';
import { pinConfig, type Use } from '../node/config.js';
import { resultOf } from '../node/jobs.js';
import type { Job, JobAudio, JobControl, JobReport, JobResult, Outcome } from '../node/jobs.js';
import type { RecognizerConfig } from '../node/open.js';
import { requirePeer } from '../node/peers.js';
import { explainPostgres } from '../node/postgres-pool.js';
import { LocalRunner, networkIds, pinFor, type Runner } from '../node/runner.js';
import type { ListenOptions } from '../recognizer/options.js';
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

const POLL_MS = 100;
/** How long jobs wait for a database that has gone away. */
const OUTAGE_MS = 120_000;
/** What a batch takes the workers to have between them. */
const FLEET_THREADS = 64;
const CONNECTIONS = 8;

const RETRIES: JobsOptions = { attempts: 5, backoff: { type: 'exponential', delay: 1000 } };

/** One query for all jobs: BullMQ's own calls take one each, and fetch the audio with it. */
const NOT_WAITING = `select id, state, progress from unnest($2::text[]) as wanted (id)
  left join (select * from job where queue = $1) as job using (id)
  where state is null or state in ('active', 'completed', 'failed')`;

export interface QueueConfig extends RecognizerConfig, BatchControl {
  /** A postgres:// URL. */
  readonly db: string;
}

/** A job whose outcome somebody waits for. */
interface Ticket extends JobControl {
  /** Until it has been submitted. */
  order?: Order;
  settle(report: JobReport): void;
}

/**
 * Runs jobs on the machines where `startWorker` runs. They must see the audio at the same paths.
 * A job waits for as long as there is no worker.
 *
 * @example
 * const queue = await JobQueue.open({ db: 'postgres://host/voices' });
 * const timeline = await queue.run({ kind: 'diarize', audio: '/shared/call.wav' }, { id: 'call-7' });
 * await queue.close();
 */
export class JobQueue implements Runner {
  private readonly queue;
  private readonly tickets = new Map<string, Ticket>();
  private polling?: Promise<void>;
  private isClosing = false;

  private constructor(
    /** @internal Knows the method, and commits a batch's jobs. */
    readonly local: LocalRunner,
    private readonly db: string,
    private readonly tables: QueueTables,
    private readonly background: string | undefined,
    name: string,
  ) {
    const { Queue } = requirePeer('bullmq');
    this.queue = new Queue(name, { connection: tables.connection }, tables.backend);
    // The same faults reach the calls that they affect.
    this.queue.on('error', () => {});
  }

  static async open(
    config: Omit<QueueConfig, keyof BatchControl> & Use & QueueChoice,
  ): Promise<JobQueue> {
    const { db, settings, onRebuild } = config;
    checkQueueUrl(db);
    const pinned = { ...(await pinConfig(config, config)), onRebuild };
    const background = settings?.background && (await digest(settings.background));
    const name = QUEUE_NAMES[config.storeOnly ? 'store' : 'files'];
    return new JobQueue(new LocalRunner(pinned), db, await QueueTables.open(db), background, name);
  }

  /**
   * An abort takes the job off the queue, or has its worker stop. A job outlives this process:
   * running it again under the same `id` waits for the first, and does not repeat it.
   */
  async run<J extends Job>(
    job: J,
    { id, ...control }: JobControl & { readonly id?: string } = {},
  ): Promise<JobResult<J>> {
    control.signal?.throwIfAborted();
    // BullMQ refuses an id that is a number or holds a colon.
    const jobId =
      id === undefined ? UNNAMED_PREFIX + randomUUID() : `job-${encodeURIComponent(id)}`;
    const notesSkippedTracks = control.onSkippedTrack !== undefined;
    const order = {
      job: await this.portable(job),
      background: this.background,
      notesSkippedTracks,
    };
    if (this.isClosing) throw new Error('The queue is closed.');
    if (this.tickets.has(jobId)) throw new Error(`The job "${id}" is already being waited for.`);
    const { outcome, skippedTracks = [] } = await new Promise<JobReport>((settle) => {
      this.tickets.set(jobId, { ...control, order, settle });
      this.polling ??= this.poll();
    });
    control.signal?.throwIfAborted();
    for (const skipped of skippedTracks) control.onSkippedTrack?.(...skipped);
    return resultOf(outcome as Outcome<J>);
  }

  /** Stops waiting. Jobs that were not aborted stay in the queue. */
  async close(): Promise<void> {
    this.isClosing = true;
    await this.polling;
    await this.queue.close();
    await Promise.all([this.tables.close(), this.local.close()]);
  }

  /** The job with all that it takes from this process: its folder, method and threshold. */
  private async portable(job: Job): Promise<Job> {
    const { config } = this.local;
    const { method = config.method, options = {} } = job as Job & { options?: ListenOptions };
    const settings = { ...settingsFor(method, config.settings), ...job.settings };
    delete settings.background;
    const { key } = await (await this.local.recognizer(job)).method();
    return {
      ...job,
      method,
      settings,
      pinned: { methodKey: key, networks: networkIds(config.models) },
      options: { ...options, minConfidence: options.minConfidence ?? config.minConfidence },
      ...('audio' in job && { audio: absolute(job.audio) }),
      ...('clips' in job && { clips: job.clips.map(absolute) }),
    } as Job;
  }

  private async poll(): Promise<void> {
    let lastContact = Date.now();
    while (this.tickets.size > 0) {
      await sleep(POLL_MS);
      const isLastRound = this.isClosing;
      let fault: ErrorInfo | undefined;
      const aborted = [...this.tickets].filter(([, { signal }]) => signal?.aborted);
      try {
        await this.withdraw(aborted.map(([id]) => id));
        await this.submit();
        await this.collect();
        lastContact = Date.now();
      } catch (cause) {
        const error = describeError(explainPostgres(cause, this.db));
        const mayPass = error.code === 'store-unavailable' && Date.now() < lastContact + OUTAGE_MS;
        if (!mayPass) fault = error;
        for (const [id] of aborted) this.settle(id, failure(error));
      }
      if (isLastRound) fault ??= { code: 'aborted', message: 'The queue was closed.' };
      if (fault) for (const id of this.tickets.keys()) this.settle(id, failure(fault));
    }
    this.polling = undefined;
  }

  /** A job that a worker has in hand cannot be removed, so it loses its order instead. */
  private async withdraw(ids: readonly string[]): Promise<void> {
    await pLimit(CONNECTIONS).map(ids, async (id) => {
      if (!(await this.queue.remove(id))) await (await this.queue.getJob(id))?.updateData({});
      this.settle(id, failure({ code: 'aborted', message: 'The job was aborted.' }));
    });
  }

  /** The queue ignores an id that it has, so submitting again after an outage makes no doubles. */
  private async submit(): Promise<void> {
    const fresh = [...this.tickets].filter(([, { order }]) => order);
    if (fresh.length === 0) return;
    await this.queue.addBulk(
      fresh.map(([jobId, { order }]) => ({
        name: order!.job.kind,
        data: { order: pack(order) } satisfies Payload,
        opts: { ...RETRIES, jobId },
      })),
    );
    for (const [, ticket] of fresh) ticket.order = undefined;
  }

  private async collect(): Promise<void> {
    const ids = [...this.tickets].filter(([, { order }]) => !order).map(([id]) => id);
    const { rows } = await this.tables.query(NOT_WAITING, [this.queue.name, ids]);
    await pLimit(CONNECTIONS).map(rows, async ({ id, state, progress }) => {
      if (state === 'active') return this.tickets.get(id)?.onProgress?.(progress ?? 0);
      const job = await this.queue.getJob(id);
      const { report }: Payload = job?.data ?? {};
      const message = `The queue gave up on this job: ${job?.failedReason ?? 'it was removed'}.`;
      // Settled even if the removal is in doubt, as a second look might find the outcome gone.
      await this.queue.remove(id).finally(() => {
        this.settle(id, report ? unpack(report) : failure({ code: 'job-failed', message }));
      });
    });
  }

  private settle(id: string, report: JobReport): void {
    this.tickets.get(id)?.settle(report);
    this.tickets.delete(id);
  }
}

/**
 * As `runBatch`, on a `JobQueue`. Ending early takes the rest of the jobs off it.
 *
 * @example
 * for await (const outcome of runQueued(jobs, { db: 'postgres://host/voices' })) console.log(outcome);
 */
export async function* runQueued<J extends Job>(
  jobs: readonly J[],
  { signal, onProgress, onSkippedTrack, ...config }: QueueConfig,
): AsyncGenerator<Outcome<J>> {
  checkQueueUrl(config.db);
  const queue = await JobQueue.open(await pinFor(jobs, config));
  const { local } = queue;
  try {
    await local.warmUp(jobs[0]);
    yield* inOrder(jobs, local, queue, {
      threads: FLEET_THREADS,
      signal,
      onProgress,
      onSkippedTrack,
    });
  } finally {
    await queue.close();
  }
}

const failure = (error: ErrorInfo): JobReport => ({ outcome: { ok: false, error } });

function absolute(clip: JobAudio | { readonly audio: JobAudio }): typeof clip {
  if (typeof clip === 'string') return resolve(clip);
  return 'audio' in clip ? { ...clip, audio: absolute(clip.audio) as JobAudio } : clip;
}
