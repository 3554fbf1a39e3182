import type { Job, Outcome, RecognizerConfig } from '@whospoke/pipeline/node';
import { methodSettings, type BatchFlags, type MethodFlags } from './options.js';
import { startProgress } from './progress.js';

export interface RecognizerFlags extends MethodFlags {
  readonly db?: string;
  readonly minConfidence?: number;
}

export async function recognizerConfig(flags: RecognizerFlags): Promise<RecognizerConfig> {
  const { db, method, minConfidence } = flags;
  return { db, method, minConfidence, settings: await methodSettings(flags) };
}

/** Runs jobs here or on the queue, under a progress bar. Each comes back in order, with its outcome. */
export async function* runJobs<J extends Job>(
  label: string,
  jobs: readonly J[],
  flags: RecognizerFlags & BatchFlags,
): AsyncGenerator<[J, Outcome<J>]> {
  const progress = startProgress(label, jobs.length);
  try {
    const config = {
      ...(await recognizerConfig(flags)),
      create: jobs[0].kind === 'enroll',
      onProgress: progress.update,
    };
    const outcomes = flags.queue
      ? (await import('@whospoke/pipeline/queue')).runQueued(jobs, {
          ...config,
          db: flags.db ?? '',
        })
      : (await import('@whospoke/pipeline/node')).runBatch(jobs, {
          ...config,
          threads: flags.jobs,
        });
    let index = 0;
    for await (const outcome of outcomes) yield [jobs[index++], outcome];
  } finally {
    progress.stop();
  }
}
