import { on, setMaxListeners } from 'node:events';
import { availableParallelism } from 'node:os';
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import type { AudioSource } from '@whospoke/dsp';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Piscina } from 'piscina';
import { checkWhole } from '../core/checks.js';
import { errorFrom, type ErrorInfo } from '../core/errors.js';
import type { TrackEvent } from '../core/timeline.js';
import type { ListenOptions } from '../recognizer/options.js';
import { pinConfig, type Use } from './config.js';
import { resultOf } from './jobs.js';
import type { Job, JobControl, JobReport, JobResult, MethodChoice, Outcome } from './jobs.js';
import type { FileRecognizer, RecognizerConfig } from './open.js';
import { requirePeer, threadScript } from './peers.js';
import { choiceKey, kindOf, type Runner } from './runner.js';

/** How often one thread looks at a cell that another writes. */
export const POLL_MS = 100;
const MAX_THREADS = 256;
const STREAMS_PER_THREAD = 10_000;

export interface PoolConfig extends RecognizerConfig, Use {
  /** By default, one per core. */
  readonly threads?: number;
}

type PcmSource = Extract<AudioSource, { pcm: unknown }>;

export type LiveOptions = MethodChoice &
  Omit<NonNullable<Parameters<FileRecognizer['trackLive']>[1]>, 'onProgress' | 'onSamples'>;

export interface JobTask {
  readonly job: Job;
  /** Cells of shared memory, which reaches a thread that is too busy to read messages. */
  readonly isAborted: Int32Array;
  readonly progress: Float32Array;
  readonly notesSkippedTracks: boolean;
}

export interface LiveTask {
  readonly format: Omit<PcmSource, 'pcm'>;
  readonly options: Omit<LiveOptions, 'signal'>;
  /** Takes `LiveMessage`s, and answers each `pull` with bytes, or with null at their end. */
  readonly port: MessagePort;
}

export type LiveMessage = TrackEvent | { type: 'pull' } | { type: 'error'; error: ErrorInfo };

export function threadCount({ threads = availableParallelism() }: PoolConfig): number {
  checkWhole('The number of threads', threads, 1, MAX_THREADS);
  return threads;
}

/**
 * Runs jobs and live streams on threads, so that none of the audio work is the calling thread's.
 * No thread is ever ended at work: within a network's run, that would abort the whole process.
 *
 * @example
 * const pool = new WorkerPool({ db: 'voices.db' });
 * const { speaker } = await pool.run({ kind: 'identify', audio: 'clip.wav' }, { signal });
 * await pool.close();
 */
export class WorkerPool implements Runner {
  private readonly limit: LimitFunction;
  /** Streams have threads of their own, so that a long job never holds one up. */
  private readonly started: Promise<{ jobs: Piscina; streams: Piscina }>;
  private readonly jobsUnderWay = new Set<Promise<unknown>>();
  private readonly streamsUnderWay = new Set<Promise<unknown>>();
  private readonly warmUps = new Map<string, Promise<unknown>>();
  private readonly closing = new AbortController();

  constructor(config: PoolConfig) {
    const threads = threadCount(config);
    this.limit = pLimit(threads);
    setMaxListeners(Infinity, this.closing.signal);
    this.started = pinConfig(config, config).then((pinned) => ({
      jobs: startThreads(pinned, { minThreads: threads, maxThreads: threads }),
      streams: startThreads(pinned, {
        minThreads: 0,
        maxThreads: Math.ceil(threads / 2),
        concurrentTasksPerWorker: STREAMS_PER_THREAD,
      }),
    }));
    // A fault of the set-up is every job's.
    this.started.catch(() => {});
  }

  get threads(): number {
    return this.limit.concurrency;
  }

  get running(): number {
    return Math.min(this.jobsUnderWay.size, this.threads);
  }

  /** Jobs that wait for a thread. */
  get queued(): number {
    return this.jobsUnderWay.size - this.running;
  }

  /** @internal Further threads start as jobs come for them. */
  growTo(threads: number): void {
    this.limit.concurrency = threads;
    void Promise.allSettled([this.started.then(({ jobs }) => (jobs.options.maxThreads = threads))]);
  }

  /** An abort takes a job off the queue at once, or stops it at its next chunk of audio. */
  run<J extends Job>(job: J, control: JobControl = {}): Promise<JobResult<J>> {
    return holdUntilSettled(this.jobsUnderWay, this.dispatch(job, control, this.warmUp(job)));
  }

  /** As `Recognizer.trackLive`, for raw PCM. Many streams share a thread. */
  async *trackLive(
    { pcm, ...format }: PcmSource,
    { signal: callerSignal, ...options }: LiveOptions = {},
  ): AsyncGenerator<TrackEvent> {
    const { port1: port, port2 } = new MessageChannel();
    const stop = new AbortController();
    const { signal } = stop;
    const fail = (error: unknown): void => stop.abort(error);
    // The thread stops when the port closes, even if nobody is reading the events.
    signal.addEventListener('abort', () => port.close());
    for (const outer of [this.closing.signal, callerSignal]) {
      if (outer?.aborted) fail(outer.reason);
      outer?.addEventListener('abort', () => fail(outer.reason), { signal });
    }
    const chunks = pcm[Symbol.asyncIterator]();
    const feed = async (): Promise<void> => {
      const next = await chunks.next();
      // A copy, or all of the buffer behind a small view would be sent.
      port.postMessage(next.done ? null : new Uint8Array(next.value));
    };

    try {
      await this.warmUp({ ...options, kind: 'track', audio: '', options });
      const { streams } = await this.started;
      signal.throwIfAborted();
      const task: LiveTask = { format, options, port: port2 };
      const tracked = streams.run(task, { name: 'trackLive', transferList: [port2] });
      holdUntilSettled(this.streamsUnderWay, tracked).catch(fail);
      const messages = on(port, 'message', { signal }) as AsyncIterable<[LiveMessage]>;
      for await (const [message] of messages) {
        if (message.type === 'error') throw errorFrom(message.error);
        if (message.type === 'pull') feed().catch(fail);
        else yield message;
        if (message.type === 'summary') return;
      }
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      stop.abort();
      // Not awaited: a source that is waiting for its next chunk returns only once that has come.
      chunks.return?.().catch(fail);
    }
  }

  /** Finishes the jobs under way, and cuts off any live streams. */
  async close(): Promise<void> {
    this.closing.abort();
    await Promise.allSettled([...this.jobsUnderWay, ...this.streamsUnderWay]);
    await Promise.all(this.warmUps.values());
    const threads = await this.started.catch(() => undefined);
    await Promise.all([threads?.jobs.destroy(), threads?.streams.destroy()]);
  }

  /** A method's first job waits for one thread to rebuild stale models, as do those behind it. */
  private async warmUp(job: Job): Promise<void> {
    if (this.closing.signal.aborted) throw new Error('The worker pool is closed.');
    const isNarrowed = (job as { options?: ListenOptions }).options?.speakers;
    if (!kindOf(job).warmUp || isNarrowed) return;
    const key = choiceKey(job);
    if (!this.warmUps.has(key)) {
      // Whatever fails here fails the job too.
      this.warmUps.set(key, Promise.allSettled([this.dispatch({ ...job, only: 'warmUp' }, {})]));
    }
    await this.warmUps.get(key);
  }

  /** Jobs wait here and not in Piscina, which aborts a job by ending its thread. */
  private async dispatch<J extends Job>(
    job: J,
    { signal, onProgress, onSkippedTrack }: JobControl,
    ready?: Promise<void>,
  ): Promise<JobResult<J>> {
    const cells = new SharedArrayBuffer(8);
    const [isAborted, progress] = [new Int32Array(cells, 0, 1), new Float32Array(cells, 4, 1)];
    let hasStarted = false;
    const start = async (jobs: Piscina): Promise<Outcome<J>> => {
      signal?.throwIfAborted();
      hasStarted = true;
      const timer = onProgress && setInterval(() => onProgress(progress[0]), POLL_MS);
      const task: JobTask = { job, isAborted, progress, notesSkippedTracks: !!onSkippedTrack };
      const report: JobReport<J> = await jobs.run(task).finally(() => clearInterval(timer));
      for (const skipped of report.skippedTracks ?? []) onSkippedTrack?.(...skipped);
      return report.outcome;
    };
    let abort = (): void => {};
    const outcome = await new Promise<Outcome<J>>((resolve, reject) => {
      abort = () => void (hasStarted ? Atomics.store(isAborted, 0, 1) : reject(signal?.reason));
      signal?.addEventListener('abort', abort);
      if (signal?.aborted) abort();
      Promise.all([this.started, ready])
        .then(([{ jobs }]) => this.limit(start, jobs))
        .then(resolve, reject);
    }).finally(() => signal?.removeEventListener('abort', abort));
    if (!outcome.ok) signal?.throwIfAborted();
    return resultOf(outcome);
  }
}

function holdUntilSettled<T>(underWay: Set<Promise<unknown>>, work: Promise<T>): Promise<T> {
  underWay.add(work);
  return work.finally(() => underWay.delete(work));
}

/** Threads that run the exports of worker.ts, each with its own connection to the store. */
function startThreads(config: PoolConfig, options: Partial<Piscina['options']>): Piscina {
  const { Piscina } = requirePeer('piscina');
  return new Piscina({
    filename: threadScript('#worker'),
    workerData: config,
    // Flags such as --input-type or --inspect are the program's, and can stop a thread starting.
    execArgv: [],
    // An idle thread's event loop must run, to notice a closed connection and to free memory.
    atomics: 'disabled',
    idleTimeout: Infinity,
    recordTiming: false,
    ...options,
  });
}
