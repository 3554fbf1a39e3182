import {
  openRecognizer,
  pinConfig,
  runBatch,
  type BatchConfig,
  type Job,
  type Outcome,
  type RecognizerConfig,
} from '@whospoke/pipeline/node';
import { downloadProgress } from './commands/models.js';
import { methodSettings, type BatchFlags, type MethodFlags } from './options.js';
import { startProgress } from './progress.js';
import { STOP_SIGNALS, onSkippedTrack, tell, warn } from './terminal.js';

const QUEUE_PATIENCE_MS = 10_000;
const CLIP_KINDS: readonly Job['kind'][] = ['identify', 'verify', 'embed'];

export interface RecognizerFlags extends MethodFlags {
  readonly db?: string;
  readonly minConfidence?: number;
}

/** Where the networks are, and how to tell the user of a download or a fall-back. */
export function networkConfig({
  models,
  provider,
  embedder,
}: Omit<MethodFlags, 'method'>): RecognizerConfig {
  return { models, provider, embedders: embedder, onDownload: downloadProgress(), onWarning: warn };
}

/** Settles the method, with any download. `timelines` is false for a command that only scores clips. */
export async function recognizerConfig(
  flags: RecognizerFlags,
  timelines: boolean = true,
): Promise<RecognizerConfig> {
  const { db, method, minConfidence } = flags;
  const settings = await methodSettings(flags);
  const config = { ...networkConfig(flags), db, method, minConfidence, settings };
  return { ...(await pinConfig(config, { timelines })), onRebuild };
}

export type FileRecognizer = Awaited<ReturnType<typeof openRecognizer>>;

/** For work on this thread. The networks are fetched only if it turns out to need them. */
export async function withRecognizer<Result>(
  flags: RecognizerFlags,
  use: (recognizer: FileRecognizer) => Promise<Result>,
): Promise<Result> {
  const { db, method, minConfidence } = flags;
  const config = { db, method, minConfidence, settings: await methodSettings(flags), onRebuild };
  const recognizer = await openRecognizer({ ...networkConfig(flags), ...config });
  return use(recognizer).finally(() => recognizer.close());
}

/** A rebuild is announced only once it has taken this long. */
const REBUILD_PATIENCE_MS = 2000;
let rebuildToldAt = 0;

const onRebuild: RecognizerConfig['onRebuild'] = ({ method, done, total }) => {
  if (done === 0) rebuildToldAt = performance.now();
  if (done === total || performance.now() - rebuildToldAt < REBUILD_PATIENCE_MS) return;
  rebuildToldAt = performance.now();
  tell(`Making ${method} models from the stored speech, once: ${done} of ${total}.`);
};

/** The queue outlives this process, so Ctrl-C has to take the rest of the jobs back. */
async function* runOnQueue<J extends Job>(
  jobs: readonly J[],
  config: BatchConfig,
): AsyncGenerator<Outcome<J>> {
  const { runQueued } = await import('@whospoke/pipeline/queue');
  const interruption = new AbortController();
  for (const signal of STOP_SIGNALS) process.once(signal, () => interruption.abort());
  const reminder = setTimeout(
    tell,
    QUEUE_PATIENCE_MS,
    'No result yet. Is `whospoke worker` running?',
  );
  try {
    const queueConfig = { ...config, db: config.db ?? '', signal: interruption.signal };
    for await (const outcome of runQueued(jobs, queueConfig)) {
      clearTimeout(reminder);
      yield outcome;
    }
  } catch (error) {
    throw interruption.signal.aborted
      ? new Error('Interrupted. The rest is off the queue.')
      : error;
  } finally {
    clearTimeout(reminder);
  }
}

/** Runs jobs here or on the queue, under a progress bar. Each comes back in order, with its outcome. */
export async function* runJobs<J extends Job>(
  label: string,
  jobs: readonly J[],
  flags: RecognizerFlags & BatchFlags,
): AsyncGenerator<[J, Outcome<J>]> {
  const { kind } = jobs[0];
  const pinned = await recognizerConfig(flags, !CLIP_KINDS.includes(kind));
  const progress = startProgress(label, jobs.length);
  try {
    const config = {
      ...pinned,
      create: kind === 'enroll' || kind === 'scan',
      onProgress: progress.update,
      onSkippedTrack,
    };
    const outcomes = flags.queue
      ? runOnQueue(jobs, config)
      : runBatch(jobs, { ...config, threads: flags.jobs });
    let index = 0;
    for await (const outcome of outcomes) yield [jobs[index++], outcome];
  } finally {
    progress.stop();
  }
}
