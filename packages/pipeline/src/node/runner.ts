import { checkChoice } from '../core/checks.js';
import { WhospokeError } from '../core/errors.js';
import { checkSettings } from '../methods/index.js';
import { MemoryStore } from '../store/memory-store.js';
import type { Store } from '../store/store.js';
import { pinConfig, type Pinned } from './config.js';
import { KINDS } from './jobs.js';
import type { Job, JobControl, JobResult, Kind, MethodChoice, NetworkIds } from './jobs.js';
import type { ResolvedModels } from './models/resolve.js';
import { openStore, recognizerOn, type FileRecognizer, type RecognizerConfig } from './open.js';

/** Somewhere for jobs to run: the calling thread, a `WorkerPool` or a `JobQueue`. */
export interface Runner {
  run<J extends Job>(job: J, control?: JobControl): Promise<JobResult<J>>;
  close(): Promise<void>;
}

export function kindOf({ kind }: Job): Kind<Job> {
  checkChoice('The kind of job', kind, Object.keys(KINDS));
  return KINDS[kind] as Kind<Job>;
}

export const choiceKey = ({ method, settings, pinned }: MethodChoice): string =>
  JSON.stringify([method, settings, pinned]);

export const networkIds = ({ segmentation, embedding }: ResolvedModels): NetworkIds => ({
  ...(segmentation && { segmentation: segmentation.id }),
  ...(embedding && { embedding: embedding.id }),
});

/** Settles the method once, and fetches only the networks that these jobs use. */
export async function pinFor<Config extends RecognizerConfig>(
  jobs: readonly Job[],
  config: Config,
): Promise<Pinned<Config> & Pick<Config, 'onRebuild'>> {
  const chosen = [...new Set(jobs.map(({ method }) => method))];
  const method = config.method ?? (chosen.includes(undefined) ? undefined : chosen[0]);
  const methods = chosen.filter((name) => name !== undefined);
  const timelines = jobs.some((job) => !kindOf(job).clipsOnly);
  const pinned = await pinConfig<Config>({ ...config, method }, { methods, timelines });
  return { ...pinned, onRebuild: config.onRebuild };
}

/** Runs jobs on this thread, with one store and a warm recognizer for each method. */
export class LocalRunner implements Runner {
  private readonly recognizers = new Map<string, FileRecognizer>();
  private store?: Promise<Store>;

  constructor(readonly config: Pinned<RecognizerConfig>) {}

  async run<J extends Job>(job: J, control: JobControl = {}): Promise<JobResult<J>> {
    control.signal?.throwIfAborted();
    if (job.only === 'warmUp') return this.warmUp(job) as never;
    const value = await kindOf(job).run(await this.recognizer(job), job, control);
    return job.only === 'run' ? (value as never) : this.commit(job, value, control);
  }

  /** Finds faults of the set-up early, and rebuilds stale models before other threads would. */
  async warmUp(job: Job | undefined): Promise<void> {
    const recognizer = await this.recognizer(job ?? {});
    if (job) await kindOf(job).warmUp?.(recognizer, job);
  }

  /** The last step of a job that was only run, here or elsewhere. */
  async commit<J extends Job>(job: J, value: unknown, control: JobControl): Promise<JobResult<J>> {
    const { commit } = kindOf(job);
    const result = commit ? commit(await this.recognizer(job), value as never, control) : value;
    return result as JobResult<J>;
  }

  async recognizer(choice: MethodChoice): Promise<FileRecognizer> {
    const store = await this.open();
    const { method = this.config.method, pinned } = choice;
    const key = choiceKey({ ...choice, method });
    let recognizer = this.recognizers.get(key);
    if (!recognizer) {
      checkSettings([method], choice.settings);
      const settings = { ...this.config.settings, ...choice.settings };
      const models = narrowed(this.config.models, pinned?.networks);
      recognizer = recognizerOn(store, { ...this.config, method, settings, models });
      this.recognizers.set(key, recognizer);
    }
    if (pinned && pinned.methodKey !== (await recognizer.method()).key) {
      const message = `A worker has another version of the ${method} method. Give all the same one.`;
      throw new WhospokeError('invalid-model', message);
    }
    return recognizer;
  }

  async close(): Promise<void> {
    await Promise.all([...this.recognizers.values()].map((recognizer) => recognizer.close()));
    await (await this.store?.catch(() => undefined))?.close();
  }

  /** A failure is not remembered: the database may be back for the next job. */
  private open(): Promise<Store> {
    const { db } = this.config;
    if (db === undefined) return (this.store ??= Promise.resolve(new MemoryStore()));
    return (this.store ??= openStore(db, this.config).catch((error: unknown) => {
      this.store = undefined;
      throw error;
    }));
  }
}

/** Exactly the networks that a job's submitter has, so that all workers give one result. */
function narrowed(models: ResolvedModels, wanted?: NetworkIds): ResolvedModels {
  if (!wanted) return models;
  const [segmentation, embedding] = (['segmentation', 'embedding'] as const).map((kind) => {
    if (!wanted[kind]) return undefined;
    if (wanted[kind] === models[kind]?.id) return models[kind];
    const cause = models[kind] ? 'It has another file. Give all the same one.' : models.unavailable;
    throw new WhospokeError(
      'models-unavailable',
      `A worker lacks this job's ${kind} model. ${cause}`,
    );
  });
  return { ...models, segmentation, embedding };
}
