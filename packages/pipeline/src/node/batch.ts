import { setMaxListeners } from 'node:events';
import { performance } from 'node:perf_hooks';
import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import { errorFrom, type ErrorCode } from '../core/errors.js';
import { outcomeOf, type Job, type JobControl, type JobResult, type Outcome } from './jobs.js';
import type { RecognizerConfig } from './open.js';
import { kindOf, LocalRunner, pinFor, type Runner } from './runner.js';
import { threadCount, WorkerPool } from './worker-pool.js';

/** Before this, the pace is that of cold code, and says little. It is then timed for as long. */
const COLD_MS = 500;
/** The work that repays a thread: it compiles the same code again, and may share a core's caches. */
const MS_PER_THREAD = 6000;
/** Jobs need not touch the event loop, which signals, timers and output all wait for. */
const EVENT_LOOP_INTERVAL_MS = 50;
/** Jobs in hand at once: enough to feed a large fleet, and few enough to take back quickly. */
const MAX_AHEAD = 5000;
/** Fewer for jobs that wait for their turn to commit, since those hold speech. */
const UNCOMMITTED_PER_THREAD = 4;

/** Faults that are no one job's, and that the rest would meet too. */
const SET_UP_FAULTS = new Set<ErrorCode>([
  'invalid-background',
  'invalid-model',
  'models-unavailable',
  'newer-format',
  'no-speakers',
  'store-damaged',
  'store-full',
  'store-not-found',
  'store-read-only',
  'store-unavailable',
]);

export interface BatchControl extends Omit<JobControl, 'onProgress'> {
  /** `jobsDone` includes parts of jobs. */
  readonly onProgress?: (jobsDone: number) => void;
}

export interface BatchConfig extends RecognizerConfig, BatchControl {
  /** By default, as many as the work repays, up to one per core. */
  readonly threads?: number;
}

/**
 * Runs jobs on several threads, and yields the outcomes that one thread would, in order. A fault
 * in a job is its outcome; one in the store or the set-up is thrown.
 *
 * @example
 * const jobs = files.map((audio) => ({ kind: 'identify', audio }) as const);
 * for await (const outcome of runBatch(jobs, { db: 'voices.db' })) console.log(outcome);
 */
export async function* runBatch<J extends Job>(
  jobs: readonly J[],
  { signal, onProgress, onSkippedTrack, ...config }: BatchConfig,
): AsyncGenerator<Outcome<J>> {
  const cores = threadCount(config);
  // Voices in memory are this thread's alone.
  const readsOwnVoices = config.db === undefined && new Set(jobs.map(commits)).size > 1;
  const maxThreads = readsOwnVoices ? 1 : Math.max(1, Math.min(cores, jobs.length));
  // Cores that no job can have go to the networks, as with one long file.
  const { networkThreads = Math.floor(cores / maxThreads) } = config;
  const local = new LocalRunner(await pinFor(jobs, { ...config, networkThreads }));
  const runner = new GrowingRunner(local, maxThreads);
  const workAhead = workEstimator(jobs.length);
  try {
    await local.warmUp(jobs[0]);
    if (config.threads !== undefined) runner.growTo(maxThreads);
    yield* inOrder(jobs, local, runner, {
      threads: maxThreads,
      signal,
      onSkippedTrack,
      onProgress(done) {
        onProgress?.(done);
        runner.growTo(Math.floor(workAhead(done) / MS_PER_THREAD));
      },
    });
  } finally {
    await runner.close();
    await local.close();
  }
}

/**
 * Runs jobs on `runner`, which has about `threads` threads, and commits them on `local` in the
 * order given. A job that stores nothing sees all that the jobs before it stored.
 */
export async function* inOrder<J extends Job>(
  jobs: readonly J[],
  local: LocalRunner,
  runner: Runner,
  batch: BatchControl & { readonly threads: number },
): AsyncGenerator<Outcome<J>> {
  const { onSkippedTrack } = batch;
  const stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, batch.signal ?? stop.signal]);
  setMaxListeners(Infinity, signal);
  const ahead = jobs.some(commits) ? UNCOMMITTED_PER_THREAD * batch.threads : MAX_AHEAD;
  const inHand: Promise<Outcome<J>>[] = [];
  const fractions = new Map<number, number>();
  let finished = 0;
  let lastCommit: Promise<unknown> | undefined;
  let allEarlier: Promise<unknown> | undefined;

  const report = (): void =>
    batch.onProgress?.([...fractions.values()].reduce((sum, part) => sum + part, finished));

  async function run(job: J, index: number): Promise<JobResult<J>> {
    const turn = commits(job) ? allEarlier : lastCommit;
    const onProgress = (fraction: number): void => {
      fractions.set(index, fraction);
      report();
    };
    try {
      if (!commits(job)) await turn;
      const value = await runner.run(
        { ...job, only: 'run' },
        { signal, onProgress, onSkippedTrack },
      );
      await turn;
      return await local.commit(job, value, { signal });
    } finally {
      fractions.delete(index);
      finished++;
      if (!signal.aborted) report();
    }
  }

  try {
    for (let next = 0; next < jobs.length || inHand.length > 0;) {
      for (; next < jobs.length && inHand.length < ahead; next++) {
        const outcome = outcomeOf(run(jobs[next], next));
        allEarlier = Promise.all([allEarlier, outcome]).then(() => {});
        if (commits(jobs[next])) lastCommit = allEarlier;
        inHand.push(outcome);
      }
      const outcome = await inHand.shift()!;
      signal.throwIfAborted();
      if (!outcome.ok && SET_UP_FAULTS.has(outcome.error.code)) throw errorFrom(outcome.error);
      yield outcome;
    }
  } finally {
    stop.abort();
    await allEarlier;
  }
}

const commits = (job: Job): boolean => kindOf(job).commit !== undefined;

/**
 * Milliseconds spent computing, or waiting for a decoder or a database. Unlike the wall clock, it
 * stands still while other programs have the cores or a commit syncs, which no thread would mend.
 */
function workClock(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000 + performance.eventLoopUtilization().idle;
}

/** From the jobs done so far, the milliseconds of work that are left. Zero until it can tell. */
function workEstimator(jobs: number): (done: number) => number {
  let warmsAt: number | undefined;
  let cold = { done: 0, wall: 0, work: 0 };
  return (done) => {
    const [wall, work] = [performance.now(), workClock()];
    warmsAt ??= work + COLD_MS;
    if (work < warmsAt) cold = { done, wall, work };
    // The work clock counts every thread of the process, and so may run ahead.
    const warmMs = Math.min(wall - cold.wall, work - cold.work);
    return work < warmsAt + COLD_MS || done <= cold.done
      ? 0
      : (warmMs / (done - cold.done)) * (jobs - done);
  };
}

/** Starts on the calling thread, and hands over to a pool once it is told to use several. */
class GrowingRunner implements Runner {
  private readonly limit = pLimit(1);
  private pool?: WorkerPool;
  private lastPause = 0;

  constructor(
    private readonly local: LocalRunner,
    private readonly maxThreads: number,
  ) {}

  growTo(wanted: number): void {
    const { activeCount, pendingCount, concurrency } = this.limit;
    const threads = Math.min(wanted, this.maxThreads);
    if (threads <= concurrency || (activeCount > 0 && pendingCount === 0)) return;
    this.pool ??= new WorkerPool({ ...this.local.config, threads });
    this.pool.growTo((this.limit.concurrency = threads));
  }

  run<J extends Job>(job: J, control: JobControl): Promise<JobResult<J>> {
    return this.limit(async () => {
      if (!this.pool && performance.now() - this.lastPause > EVENT_LOOP_INTERVAL_MS) {
        await setImmediate();
        this.lastPause = performance.now();
      }
      return (this.pool ?? this.local).run(job, control);
    });
  }

  async close(): Promise<void> {
    await this.pool?.close();
  }
}
