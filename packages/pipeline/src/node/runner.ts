import { checkChoice } from '../core/checks.js';
import { MemoryStore } from '../store/memory-store.js';
import type { Store } from '../store/store.js';
import { KINDS } from './jobs.js';
import type { Job, JobControl, JobResult, Kind, MethodChoice } from './jobs.js';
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

export const methodKey = ({ method, settings }: MethodChoice): string =>
  JSON.stringify([method, settings]);

/** Runs jobs on this thread, with one store and a warm recognizer for each method. */
export class LocalRunner implements Runner {
  private readonly recognizers = new Map<string, FileRecognizer>();
  private store?: Promise<Store>;

  constructor(readonly config: RecognizerConfig) {}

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
    const { method = this.config.method } = choice;
    const key = methodKey({ ...choice, method });
    let recognizer = this.recognizers.get(key);
    if (!recognizer) {
      const settings = { ...this.config.settings, ...choice.settings };
      recognizer = recognizerOn(store, { ...this.config, method, settings });
      this.recognizers.set(key, recognizer);
    }
    return recognizer;
  }

  async close(): Promise<void> {
    await Promise.all([...this.recognizers.values()].map((recognizer) => recognizer.close()));
    await (await this.store)?.close();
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
