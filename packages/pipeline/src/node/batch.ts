import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import {
  dependOnEachOther,
  prepare,
  untilSetUpFault,
  withComparisons,
  withoutComparison,
} from './batch-rules.js';
import { Crew } from './crew.js';
import { JobRunner } from './job-runner.js';
import type { Job, Outcome } from './jobs.js';
import type { RecognizerConfig } from './open.js';
import { checkThreads } from './threads.js';

/** Before this, the pace is that of cold code, and says little. It is then timed for as long. */
const WARM_UP_MS = 500;
/** The work that repays a thread: it compiles the same code again, and may share a core's caches. */
const MS_PER_THREAD = 6000;
/** Jobs need not touch the event loop, which signals, timers and output all wait for. */
const EVENT_LOOP_INTERVAL_MS = 50;

export interface BatchControl {
  readonly signal?: AbortSignal;
  /** `jobsDone` includes parts of jobs. */
  readonly onProgress?: (jobsDone: number) => void;
}

export interface BatchConfig extends RecognizerConfig, BatchControl {
  /** The calling thread included. By default, as many as the work repays, up to one per core. */
  readonly threads?: number;
}

/**
 * Runs jobs on several threads, and yields the outcomes that one thread would, in order. A fault
 * in a job is its outcome; one in the store or the set-up is thrown.
 */
export async function* runBatch<J extends Job>(
  jobs: readonly J[],
  config: BatchConfig,
): AsyncGenerator<Outcome<J>> {
  checkThreads(config.threads);
  const runner = new JobRunner(config);
  try {
    await prepare(runner, jobs);
    const outcomes = share(runner, jobs.map(withoutComparison), config);
    yield* withComparisons(runner, jobs, untilSetUpFault(outcomes));
  } finally {
    await runner.close();
  }
}

async function* share(
  runner: JobRunner,
  jobs: readonly Job[],
  config: BatchConfig,
): AsyncGenerator<Outcome> {
  const { signal, threads } = config;
  // Voices in memory are this thread's alone.
  const isSerial =
    dependOnEachOther(jobs) || (config.db === undefined && jobs[0]?.kind === 'enroll');
  const maxThreads = isSerial ? 1 : Math.min(threads ?? availableParallelism(), jobs.length);
  const crew = new Crew(jobs, config);
  const started = performance.now();
  let lastPause = started;
  let yielded = 0;
  let doneWhileCold = 0;

  const onProgress = (fraction: number): void => {
    const done = yielded + crew.outcomes.size + fraction;
    const warmMs = performance.now() - started - WARM_UP_MS;
    config.onProgress?.(done);
    if (warmMs < 0) doneWhileCold = done;
    if (warmMs < WARM_UP_MS || done === doneWhileCold) return;
    const remainingMs = (warmMs / (done - doneWhileCold)) * (jobs.length - done);
    const repaid = Math.floor(remainingMs / MS_PER_THREAD);
    crew.growTo(Math.min(maxThreads, repaid, crew.size + crew.untaken));
  };

  try {
    if (threads !== undefined) crew.growTo(maxThreads);
    while (yielded < jobs.length) {
      if (performance.now() - lastPause > EVENT_LOOP_INTERVAL_MS) {
        await setImmediate();
        lastPause = performance.now();
      }
      signal?.throwIfAborted();
      crew.collect();
      const outcome = crew.outcomes.get(yielded);
      if (outcome) {
        crew.outcomes.delete(yielded++);
        onProgress(0);
        yield outcome;
        continue;
      }
      const index = crew.take();
      if (index === undefined) await crew.news();
      else crew.outcomes.set(index, await runner.run(jobs[index], { signal, onProgress }));
    }
  } finally {
    await crew.dismiss();
  }
}
