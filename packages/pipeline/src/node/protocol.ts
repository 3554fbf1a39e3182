// What passes between the calling thread and worker.ts.
import type { MessagePort } from 'node:worker_threads';
import type { AudioSource } from '@whospoke/dsp';
import type { ErrorInfo } from '../core/errors.js';
import { type TrackEvent } from '../core/timeline.js';
import type { TimelineOptions } from '../recognizer/options.js';
import { type TrackOptions } from '../tracking/options.js';
import type { Job, MethodChoice, Outcome } from './jobs.js';

export const JOB_STATE = { queued: 0, running: 1, aborted: 2 } as const;

export interface JobTask {
  readonly job: Job;
  /** Holds a `JOB_STATE`. Shared memory reaches a thread that is too busy to read messages. */
  readonly state: Int32Array;
}

export interface BatchTask {
  readonly jobs: readonly Job[];
  /** Holds the index of the first job that no thread has taken. */
  readonly next: Int32Array;
  /** Holds a `JOB_STATE` for all the jobs. */
  readonly state: Int32Array;
  /** Takes a `BatchMessage` for each job. */
  readonly port: MessagePort;
}

export type BatchMessage = readonly [index: number, outcome: Outcome];

export type PcmSource = Extract<AudioSource, { pcm: unknown }>;
export type LiveOptions = MethodChoice &
  TrackOptions &
  Omit<TimelineOptions, 'onProgress' | 'onSamples'>;

export interface LiveTask {
  readonly format: Omit<PcmSource, 'pcm'>;
  readonly options: Omit<LiveOptions, 'signal'>;
  /** Takes `LiveMessage`s, and answers each `pull` with bytes, or with null at their end. */
  readonly port: MessagePort;
}

export type LiveMessage = TrackEvent | { type: 'pull' } | { type: 'error'; error: ErrorInfo };
