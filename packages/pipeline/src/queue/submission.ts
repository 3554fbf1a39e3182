import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Job as QueuedJob, JobsOptions, PostgresPoolConfig } from 'bullmq';
import type { BatchControl } from '../node/batch.js';
import type { Outcome } from '../node/jobs.js';
import { requirePeer } from '../node/peers.js';
import { explainPostgres } from '../node/postgres-pool.js';
import { QUEUE_NAME, pack, unpack, type Order, type Payload } from './connection.js';

const POLL_MS = 100;
/** The most outcomes that are collected before they are passed on. */
const PAGE = 100;
/** How long a batch waits for a database that has gone away. */
const OUTAGE_MS = 120_000;
const WEEK_SECONDS = 7 * 24 * 3600;

const JOB_OPTIONS: JobsOptions = {
  attempts: 5,
  backoff: { type: 'exponential', delay: 1000 },
  // For the results of a submitter that was killed. Others go as they are collected.
  removeOnComplete: { age: WEEK_SECONDS },
  removeOnFail: { age: WEEK_SECONDS },
};

/** One batch's jobs in the queue, from submitting them to collecting their outcomes. */
export class Submission {
  private readonly queue;
  private readonly batch = randomUUID();
  private submitted = 0;
  private collected = 0;

  constructor(
    connection: PostgresPoolConfig,
    private readonly orders: readonly Order[],
    private readonly config: BatchControl & { readonly db: string },
  ) {
    const { Queue, createPostgresBackend } = requirePeer('bullmq');
    this.queue = new Queue(QUEUE_NAME, { connection }, createPostgresBackend);
    // The same faults reach the calls that they affect.
    this.queue.on('error', () => {});
  }

  /** In order, with at most `window` jobs in the queue. */
  async *outcomes(window: number): AsyncGenerator<Outcome> {
    await this.queue.waitUntilReady().catch((error: unknown) => {
      throw explainPostgres(error, this.config.db);
    });
    while (this.collected < this.orders.length) {
      this.config.signal?.throwIfAborted();
      await this.submitUpTo(this.collected + window);
      const ready = await this.patiently(() => this.finished());
      if (ready.length === 0) await sleep(POLL_MS);
      await this.patiently(() => this.remove(this.collected + ready.length));
      this.collected += ready.length;
      this.config.onProgress?.(this.collected);
      yield* ready;
    }
  }

  /** Takes back the jobs that are left, but for those that a worker has in hand. */
  async close(): Promise<void> {
    await Promise.allSettled([this.remove(this.submitted)]);
    await this.queue.close();
  }

  /** The queue ignores an id that it has, so submitting again after an outage makes no doubles. */
  private async submitUpTo(end: number): Promise<void> {
    const first = this.submitted;
    const jobs = this.orders.slice(first, end).map((order, index) => ({
      name: order.job.kind,
      data: { order: pack(order) } satisfies Payload,
      opts: { ...JOB_OPTIONS, jobId: this.idOf(first + index) },
    }));
    this.submitted += jobs.length;
    if (jobs.length > 0) await this.patiently(() => this.queue.addBulk(jobs));
  }

  /** The next outcomes, up to the first job that is not finished. */
  private async finished(): Promise<Outcome[]> {
    const ready: Outcome[] = [];
    while (ready.length < PAGE && this.collected + ready.length < this.submitted) {
      const job = await this.queue.getJob(this.idOf(this.collected + ready.length));
      if (job && !job.finishedOn) break;
      ready.push(outcomeOf(job));
    }
    return ready;
  }

  private async remove(end: number): Promise<void> {
    const count = end - this.collected;
    await Promise.all(
      Array.from({ length: count }, (_, index) =>
        this.queue.remove(this.idOf(this.collected + index)),
      ),
    );
  }

  private idOf(index: number): string {
    return `${this.batch}-${index}`;
  }

  private async patiently<T>(query: () => Promise<T>): Promise<T> {
    const deadline = Date.now() + OUTAGE_MS;
    for (;;) {
      try {
        return await query();
      } catch (cause) {
        const error = explainPostgres(cause, this.config.db);
        if (error.code !== 'store-unavailable' || Date.now() > deadline) throw error;
        await sleep(POLL_MS);
        this.config.signal?.throwIfAborted();
      }
    }
  }
}

function outcomeOf(job: QueuedJob<Payload> | undefined): Outcome {
  if (job && 'outcome' in job.data) return unpack(job.data.outcome);
  const message = `The queue gave up on this job: ${job?.failedReason ?? 'it was removed'}.`;
  return { ok: false, error: { code: 'job-failed', message } };
}
