import type { Envelope } from '../charts/waveform.js';
import type { ErrorInfo } from '../core/errors.js';
import { type Timeline } from '../core/timeline.js';
import type { Enrollment } from '../enrollment/enroll.js';
import type { Identification } from '../identification/decision.js';
import type { MethodName, MethodSettings } from '../methods/index.js';
import type {
  Clip,
  EnrollOptions,
  IdentifyOptions,
  TimelineOptions,
} from '../recognizer/options.js';
import { type TrackOptions } from '../tracking/options.js';

/** A file's path, or its bytes. */
export type JobAudio = string | Uint8Array;

type PlainData<Options> = Omit<Options, 'signal' | 'onProgress' | 'onSamples'>;

export interface MethodChoice {
  /** Overrides the method of the pool or batch. */
  readonly method?: MethodName;
  /** Laid over the settings of the pool or batch. */
  readonly settings?: Omit<MethodSettings, 'background'>;
}

interface EnrollJob {
  readonly kind: 'enroll';
  readonly speaker: string;
  readonly clips: readonly Clip<JobAudio>[];
  readonly options?: PlainData<EnrollOptions>;
}

interface IdentifyJob {
  readonly kind: 'identify';
  readonly audio: JobAudio;
  readonly options?: PlainData<IdentifyOptions>;
}

interface VerifyJob extends Omit<IdentifyJob, 'kind'> {
  readonly kind: 'verify';
  readonly speaker: string;
}

interface TimelineJob<Kind, Options> {
  readonly kind: Kind;
  readonly audio: JobAudio;
  /** Return the waveform too. */
  readonly waveform?: boolean;
  readonly options?: PlainData<TimelineOptions> & Options;
}

/** A call of one of `Recognizer`'s methods, as plain data that can go to a thread or a queue. */
export type Job = MethodChoice &
  (
    | EnrollJob
    | IdentifyJob
    | VerifyJob
    | TimelineJob<'track', TrackOptions>
    | TimelineJob<'diarize', { readonly count?: number }>
  );

interface Results {
  enroll: Enrollment;
  identify: Identification;
  verify: Identification;
  track: Timeline & { readonly waveform?: Envelope };
  diarize: Results['track'];
}

export type JobResult<J extends Job> = Results[J['kind']];

export type Outcome<J extends Job = Job> =
  | { readonly ok: true; readonly value: JobResult<J> }
  | { readonly ok: false; readonly error: ErrorInfo };
