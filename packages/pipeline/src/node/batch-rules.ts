// What makes a batch's outcomes the same wherever its jobs run.
import { errorFrom, type ErrorCode } from '../core/errors.js';
import type { Enrollment } from '../enrollment/enroll.js';
import { canonicalName } from '../store/names.js';
import type { JobRunner } from './job-runner.js';
import type { Job, Outcome } from './jobs.js';

/** Faults that are no one job's, and that the rest would meet too. */
const SET_UP_FAULTS = new Set<ErrorCode>([
  'invalid-background',
  'newer-format',
  'no-speakers',
  'store-damaged',
  'store-full',
  'store-not-found',
  'store-read-only',
  'store-unavailable',
]);

/** Finds faults in the set-up early, and rebuilds stale models once instead of on every thread. */
export async function prepare(runner: JobRunner, [first]: readonly Job[]): Promise<void> {
  const recognizer = await runner.recognizer(first ?? {});
  if (first?.kind === 'identify' || first?.kind === 'track') {
    await recognizer.roster(first.options?.speakers);
  }
}

/** Whether one job may see what another writes, so that they have to run in order. */
export function dependOnEachOther(jobs: readonly Job[]): boolean {
  const enrolled = firstJobBySpeaker(jobs).size;
  return enrolled > 0 && enrolled < jobs.length;
}

/** The job as it runs among others: who it sounds like is left to `withComparisons`. */
export function withoutComparison(job: Job): Job {
  return job.kind === 'enroll' ? { ...job, options: { ...job.options, compare: false } } : job;
}

export async function* untilSetUpFault(outcomes: AsyncIterable<Outcome>): AsyncGenerator<Outcome> {
  for await (const outcome of outcomes) {
    if (!outcome.ok && SET_UP_FAULTS.has(outcome.error.code)) throw errorFrom(outcome.error);
    yield outcome;
  }
}

/**
 * Takes the outcomes in order. It compares each new voice with those before it in the batch, and
 * never with later ones that happen to be stored already.
 */
export async function* withComparisons<J extends Job>(
  runner: JobRunner,
  jobs: readonly J[],
  outcomes: AsyncIterable<Outcome>,
): AsyncGenerator<Outcome<J>> {
  const firstJobs = firstJobBySpeaker(jobs);
  let index = 0;
  for await (let outcome of outcomes) {
    const job: Job = jobs[index];
    if (outcome.ok && job.kind === 'enroll' && job.options?.compare !== false) {
      const recognizer = await runner.recognizer(job);
      const isEarlier = (name: string): boolean => (firstJobs.get(name) ?? -1) < index;
      const value = await recognizer.compareWithOthers(outcome.value as Enrollment, isEarlier);
      outcome = { ok: true, value };
    }
    yield outcome as Outcome<J>;
    index++;
  }
}

/** Per person enrolled, the index of their first job. */
function firstJobBySpeaker(jobs: readonly Job[]): Map<string, number> {
  const firstJobs = jobs.flatMap((job, index): [string, number][] =>
    job.kind === 'enroll' ? [[canonicalName(job.speaker), index]] : [],
  );
  return new Map(firstJobs.reverse());
}
