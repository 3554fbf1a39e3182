import type { ReadOptions } from '@whospoke/dsp';
import { Waveform } from '../charts/waveform.js';
import { describeError } from '../core/errors.js';
import { MemoryStore } from '../store/memory-store.js';
import type { Store } from '../store/store.js';
import type { Job, JobResult, MethodChoice, Outcome } from './jobs.js';
import { FileRecognizer, openStore, type RecognizerConfig } from './open.js';

export type JobControl = Pick<ReadOptions, 'signal' | 'onProgress'>;

/** Runs jobs on this thread, with one store and a warm recognizer for each method. */
export class JobRunner {
  private readonly recognizers = new Map<string, FileRecognizer>();
  private store?: Promise<Store>;

  constructor(private readonly config: RecognizerConfig) {}

  async recognizer(choice: MethodChoice): Promise<FileRecognizer> {
    const store = await this.open();
    const { method = this.config.method } = choice;
    const key = JSON.stringify([method, choice.settings]);
    let recognizer = this.recognizers.get(key);
    if (!recognizer) {
      const settings = { ...this.config.settings, ...choice.settings };
      recognizer = new FileRecognizer({ ...this.config, store, method, settings });
      this.recognizers.set(key, recognizer);
    }
    return recognizer;
  }

  /** Never throws. */
  async run(job: Job, control: JobControl = {}): Promise<Outcome> {
    try {
      control.signal?.throwIfAborted();
      return { ok: true, value: await perform(await this.recognizer(job), job, control) };
    } catch (error) {
      return { ok: false, error: describeError(error) };
    }
  }

  async close(): Promise<void> {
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

async function perform(
  recognizer: FileRecognizer,
  job: Job,
  control: JobControl,
): Promise<JobResult<Job>> {
  const options = { ...job.options, ...control };
  switch (job.kind) {
    case 'enroll':
      return recognizer.enroll(job.speaker, job.clips, options);
    case 'identify':
      return recognizer.identify(job.audio, options);
    case 'verify':
      return recognizer.verify(job.speaker, job.audio, options);
    case 'track':
    case 'diarize': {
      if (!job.waveform) return recognizer[job.kind](job.audio, options);
      const waveform = new Waveform();
      const onSamples = (samples: Float32Array): void => waveform.push(samples);
      const timeline = await recognizer[job.kind](job.audio, { ...options, onSamples });
      return { ...timeline, waveform: waveform.envelope() };
    }
  }
}
