import { resolve } from 'node:path';
import {
  dependOnEachOther,
  prepare,
  untilSetUpFault,
  withComparisons,
  withoutComparison,
} from '../node/batch-rules.js';
import type { BatchControl } from '../node/batch.js';
import { JobRunner } from '../node/job-runner.js';
import type { Job, JobAudio, Outcome } from '../node/jobs.js';
import type { RecognizerConfig } from '../node/open.js';
import { backgroundId, connectionTo } from './connection.js';
import { Submission } from './submission.js';

/** Jobs in the queue at once: enough to feed a large fleet, and few enough to take back quickly. */
const WINDOW = 5000;

export interface QueueConfig extends RecognizerConfig, BatchControl {
  /** A postgres:// URL. */
  readonly db: string;
}

/**
 * As `runBatch`, on the machines where `startWorker` runs. They must see the audio at the same
 * paths. It waits for as long as there is no worker; ending early takes the rest off the queue.
 */
export async function* runQueued<J extends Job>(
  jobs: readonly J[],
  config: QueueConfig,
): AsyncGenerator<Outcome<J>> {
  const connection = connectionTo(config.db);
  const runner = new JobRunner(config);
  let submission: Submission | undefined;
  try {
    await prepare(runner, jobs);
    const background = await backgroundId(config.settings?.background);
    const orders = jobs.map((job) => ({
      job: portable(withoutComparison(job), config),
      background,
    }));
    submission = new Submission(connection, orders, config);
    const outcomes = submission.outcomes(dependOnEachOther(jobs) ? 1 : WINDOW);
    yield* withComparisons(runner, jobs, untilSetUpFault(outcomes));
  } finally {
    await Promise.all([submission?.close(), runner.close()]);
  }
}

/** The job with all that it takes from this process: its folder, method and threshold. */
function portable(job: Job, config: RecognizerConfig): Job {
  const settings = { ...config.settings, ...job.settings };
  delete settings.background;
  const choice = { method: job.method ?? config.method, settings };
  if (job.kind !== 'enroll') {
    const minConfidence = job.options?.minConfidence ?? config.minConfidence;
    return {
      ...job,
      ...choice,
      audio: absolute(job.audio),
      options: { ...job.options, minConfidence },
    };
  }
  const clips = job.clips.map((clip) =>
    typeof clip === 'object' && 'audio' in clip
      ? { ...clip, audio: absolute(clip.audio) }
      : absolute(clip),
  );
  return { ...job, ...choice, clips };
}

const absolute = (audio: JobAudio): JobAudio =>
  typeof audio === 'string' ? resolve(audio) : audio;
