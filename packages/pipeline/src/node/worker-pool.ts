import { availableParallelism } from 'node:os';
import type { Piscina } from 'piscina';
import { errorFrom } from '../core/errors.js';
import { type TrackEvent } from '../core/timeline.js';
import type { Job, JobResult, Outcome } from './jobs.js';
import { trackOnThread } from './live.js';
import type { RecognizerConfig } from './open.js';
import { JOB_STATE, type JobTask, type LiveOptions, type PcmSource } from './protocol.js';
import { checkThreads, sharedCell, startWorkers } from './threads.js';

const STREAMS_PER_THREAD = 10_000;

export interface PoolConfig extends RecognizerConfig {
  /** By default, one per core. */
  readonly threads?: number;
}

/** Audio work for a server: none of it runs on the calling thread. */
export class WorkerPool {
  readonly threads: number;
  private readonly jobs: Piscina;
  /** Apart from the others, so that a long job never holds up a live stream. */
  private readonly streams: Piscina;
  private readonly underWay = new Set<Promise<unknown>>();

  constructor(config: PoolConfig) {
    const { threads = availableParallelism() } = config;
    checkThreads(threads);
    this.threads = threads;
    this.jobs = startWorkers(config, { minThreads: threads, maxThreads: threads });
    this.streams = startWorkers(config, {
      minThreads: 0,
      maxThreads: Math.ceil(threads / 2),
      concurrentTasksPerWorker: STREAMS_PER_THREAD,
    });
  }

  /** Jobs that wait for a thread. */
  get queued(): number {
    return this.jobs.queueSize;
  }

  get running(): number {
    return this.underWay.size - this.queued;
  }

  /** An abort takes a job off the queue at once, or stops it at its next chunk of audio. */
  async run<J extends Job>(
    job: J,
    { signal }: { signal?: AbortSignal } = {},
  ): Promise<JobResult<J>> {
    signal?.throwIfAborted();
    const state = sharedCell();
    // Piscina aborts a running job by ending its thread, which could be holding the store's lock.
    const dequeue = new AbortController();
    const abort = (): void => {
      if (Atomics.exchange(state, 0, JOB_STATE.aborted) === JOB_STATE.queued) dequeue.abort();
    };
    const task: JobTask = { job, state };
    const pending: Promise<Outcome<J>> = this.jobs.run(task, { signal: dequeue.signal });
    signal?.addEventListener('abort', abort);
    this.underWay.add(pending);
    try {
      const outcome = await pending;
      if (!outcome.ok) throw errorFrom(outcome.error);
      return outcome.value;
    } catch (error) {
      throw signal?.aborted ? signal.reason : error;
    } finally {
      signal?.removeEventListener('abort', abort);
      this.underWay.delete(pending);
    }
  }

  /** As `Recognizer.trackLive`, for raw PCM. Many streams share a thread. */
  trackLive(source: PcmSource, options: LiveOptions = {}): AsyncGenerator<TrackEvent> {
    return trackOnThread(this.streams, source, options);
  }

  /** Finishes the jobs under way, and cuts off any live streams. */
  async close(): Promise<void> {
    await Promise.allSettled(this.underWay);
    await Promise.all([this.jobs.destroy(), this.streams.destroy()]);
  }
}
