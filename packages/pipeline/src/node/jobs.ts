import type { ReadOptions } from '@whospoke/dsp';
import type { AnalysisOptions } from '../archive/conversation.js';
import type { Analysis, ScanOptions } from '../archive/saving.js';
import type { FindOptions, NameOptions } from '../archive/voices.js';
import { Waveform, type Envelope } from '../charts/waveform.js';
import { describeError, errorFrom, type ErrorInfo } from '../core/errors.js';
import type { Timeline } from '../core/timeline.js';
import type { PreparedEnrollment } from '../enrollment/prepare.js';
import type { MethodSettings } from '../methods/index.js';
import type { NetworkKind } from '../networks/session.js';
import type * as Scoring from '../protocol/scoring.js';
import type { Clip, ListenOptions, TimelineOptions } from '../recognizer/options.js';
import type { MethodConfig } from './config.js';
import type { Enrollee } from '../store/speakers.js';
import type { FileRecognizer } from './open.js';

/** A file's path, or its bytes. */
export type JobAudio = string | Uint8Array;

/** How a caller follows a job, and stops it. A thread or a queue tells of skipped tracks at its end. */
export type JobControl = Pick<ReadOptions, 'signal' | 'onProgress' | 'onSkippedTrack'>;

export interface MethodChoice {
  /** Overrides the method of the pool or batch. */
  readonly method?: MethodConfig['method'];
  /** Laid over the settings of the pool or batch. */
  readonly settings?: Omit<MethodSettings, 'background'>;
  /** @internal What a job from another machine must be run with. */
  readonly pinned?: { readonly methodKey: string; readonly networks: NetworkIds };
}

/** The SHA-256 of each network in use. */
export type NetworkIds = { readonly [Kind in NetworkKind]?: string };

/**
 * What a kind of job does. Its input and the value of `run` are plain data, since they cross
 * threads and machines. Audio goes in `audio` or `clips`, where the queue looks for paths.
 */
export interface Kind<Input = never> {
  /** It makes no timeline, so the segmentation network need not be fetched. */
  readonly clipsOnly?: true;
  /** Loads the candidates' models. One thread does this first, so that stale ones are rebuilt once. */
  warmUp?(recognizer: FileRecognizer, job: Input): Promise<unknown>;
  /** The heavy part, which runs anywhere and in any order. */
  run(recognizer: FileRecognizer, job: Input, control: JobControl): Promise<unknown>;
  /** Stores the value of `run`. A batch does this on the calling thread, in the order of its jobs. */
  commit?(recognizer: FileRecognizer, value: never, control: JobControl): Promise<unknown>;
}

/** The options of one of the recognizer's calls, less those that are not plain data. */
type OptionsOf<Call extends 'enroll' | 'identify' | 'verify' | 'track' | 'diarize'> = Omit<
  NonNullable<Parameters<FileRecognizer[Call]>[Call extends 'enroll' | 'verify' ? 2 : 1]>,
  keyof JobControl | 'onSamples'
>;

interface EnrollInput {
  readonly speaker: string | Enrollee;
  readonly clips: readonly Clip<JobAudio>[];
  readonly options?: OptionsOf<'enroll'>;
}

interface ClipInput<Options> {
  readonly audio: JobAudio;
  readonly options?: Options;
}

type PlainReadOptions = Omit<ReadOptions, keyof JobControl>;

interface CompareInput {
  readonly clips: readonly [JobAudio, JobAudio];
  readonly options?: PlainReadOptions & Pick<ListenOptions, 'minConfidence'>;
}

interface NameInput {
  readonly voice: string;
  readonly speaker: string;
  readonly options?: Omit<NameOptions, keyof JobControl>;
}

interface TimelineInput<Options> extends ClipInput<Options> {
  /** Return the waveform too. */
  readonly waveform?: boolean;
}

const evaluation = (): Promise<typeof Scoring> => import('../protocol/scoring.js');

/** To add a kind of job, add it here. Threads, batches and the queue need nothing more. */
export const KINDS = {
  enroll: {
    run: (recognizer, job: EnrollInput, control) =>
      recognizer.prepareEnrollment(job.speaker, job.clips, { ...job.options, ...control }),
    commit: (recognizer, prepared: PreparedEnrollment, control) =>
      recognizer.commitEnrollment(prepared, control),
  },
  identify: {
    clipsOnly: true,
    warmUp: loadCandidates,
    run: (recognizer, job: ClipInput<OptionsOf<'identify'>>, control) =>
      recognizer.identify(job.audio, { ...job.options, ...control }),
  },
  verify: {
    clipsOnly: true,
    warmUp: loadAnyCandidates,
    run: (recognizer, job: ClipInput<OptionsOf<'verify'>> & { speaker: string }, control) =>
      recognizer.verify(job.speaker, job.audio, { ...job.options, ...control }),
  },
  track: {
    warmUp: loadCandidates,
    run: (recognizer, job: TimelineInput<OptionsOf<'track'>>, control) =>
      drawn(job, (tap) => recognizer.track(job.audio, { ...job.options, ...control, ...tap })),
  },
  diarize: {
    warmUp: loadAnyCandidates,
    run: (recognizer, job: TimelineInput<OptionsOf<'diarize'>>, control) =>
      drawn(job, (tap) => recognizer.diarize(job.audio, { ...job.options, ...control, ...tap })),
  },
  scan: {
    run: (recognizer, job: ClipInput<Omit<ScanOptions, keyof JobControl>>, control) =>
      recognizer.conversations.prepareScan(job.audio, { ...job.options, ...control }),
    commit: (recognizer, analysis: Analysis) => recognizer.conversations.commit(analysis),
  },
  /** Of a saved conversation that is pending. */
  analyze: {
    run: (recognizer, job: { readonly conversation: string }, control) =>
      recognizer.conversations.prepareAnalysis(job.conversation, control),
    commit: async (recognizer, analysis: Analysis) =>
      (await recognizer.conversations.commit(analysis)).conversation,
  },
  nameVoice: {
    run: (recognizer, job: NameInput, control) =>
      recognizer.voices.name(job.voice, job.speaker, { ...job.options, ...control }),
  },
  find: {
    clipsOnly: true,
    run: (recognizer, job: ClipInput<FindOptions & PlainReadOptions>, control) =>
      recognizer.voices.find(job.audio, { ...job.options, ...control }),
  },
  findSpeaker: {
    clipsOnly: true,
    run: (recognizer, job: { readonly speaker: string; readonly options?: FindOptions }) =>
      recognizer.voices.findSpeaker(job.speaker, job.options),
  },
  compare: {
    clipsOnly: true,
    run: (recognizer, { clips, options }: CompareInput, control) =>
      recognizer.compare(clips[0], clips[1], { ...options, ...control }),
  },
  embed: {
    clipsOnly: true,
    run: (recognizer, job: ClipInput<PlainReadOptions>, control) =>
      recognizer.embed(job.audio, { ...job.options, ...control }),
  },
  embedVoices: {
    run: (recognizer, job: ClipInput<AnalysisOptions>, control) =>
      recognizer.embedVoices(job.audio, { ...job.options, ...control }),
  },
  // The steps of an evaluation.
  enrollSpeaker: {
    run: async (recognizer, job: Scoring.EnrollmentInput, control) =>
      (await evaluation()).enrollSpeaker(recognizer, job, control),
  },
  scoreClips: {
    run: async (recognizer, job: Scoring.ClipsInput, control) =>
      (await evaluation()).scoreClips(recognizer, job, control),
  },
  scoreTrials: {
    run: async (recognizer, job: Scoring.TrialsInput, control) =>
      (await evaluation()).scoreTrials(recognizer, job, control),
  },
} satisfies Record<string, Kind>;

type Kinds = typeof KINDS;

interface JobBase extends MethodChoice {
  /** @internal Does this one step of the job's kind, and gives its value. */
  readonly only?: 'warmUp' | 'run';
}

/** A call of one of `Recognizer`'s methods, as plain data that can go to a thread or a queue. */
export type Job = {
  [K in keyof Kinds]: JobBase & { readonly kind: K } & Parameters<Kinds[K]['run']>[1];
}[keyof Kinds];

type LastStep<K extends Kind> = K extends { commit: infer Step } ? Step : K['run'];

export type JobResult<J extends Job> =
  LastStep<Kinds[J['kind']]> extends (...input: never) => Promise<infer Result> ? Result : never;

export type Outcome<J extends Job = Job> =
  | { readonly ok: true; readonly value: JobResult<J> }
  | { readonly ok: false; readonly error: ErrorInfo };

/** A job's result or its error as plain data, which keeps the error's code across threads. */
export function outcomeOf<J extends Job>(result: Promise<JobResult<J>>): Promise<Outcome<J>> {
  return result.then(
    (value) => ({ ok: true, value }),
    (error: unknown) => ({ ok: false, error: describeError(error) }),
  );
}

type SkippedTrack = Parameters<NonNullable<JobControl['onSkippedTrack']>>;

/** What comes back from another thread or machine. */
export interface JobReport<J extends Job = Job> {
  readonly outcome: Outcome<J>;
  readonly skippedTracks?: readonly SkippedTrack[];
}

/** Runs a job for a caller elsewhere, who may want to hear of its skipped tracks. */
export async function reportOf(
  run: (control: JobControl) => Promise<JobResult<Job>>,
  control: JobControl,
  notesSkippedTracks: boolean,
): Promise<JobReport> {
  const skippedTracks: SkippedTrack[] = [];
  const noting: JobControl = { ...control, onSkippedTrack: (...told) => skippedTracks.push(told) };
  return { outcome: await outcomeOf(run(notesSkippedTracks ? noting : control)), skippedTracks };
}

export function resultOf<J extends Job>(outcome: Outcome<J>): JobResult<J> {
  if (outcome.ok) return outcome.value;
  throw errorFrom(outcome.error);
}

function loadCandidates(
  recognizer: FileRecognizer,
  { options }: { options?: ListenOptions },
): Promise<unknown> {
  return recognizer.candidates(options?.speakers);
}

/** For jobs that do without candidates, or that have their own words for missing ones. */
function loadAnyCandidates(...input: Parameters<typeof loadCandidates>): Promise<unknown> {
  return Promise.allSettled([loadCandidates(...input)]);
}

async function drawn(
  job: TimelineInput<unknown>,
  timelineOf: (tap: Pick<TimelineOptions, 'onSamples'>) => Promise<Timeline>,
): Promise<Timeline & { readonly waveform?: Envelope }> {
  if (!job.waveform) return timelineOf({});
  const waveform = new Waveform();
  const timeline = await timelineOf({ onSamples: (samples) => waveform.push(samples) });
  return { ...timeline, waveform: waveform.envelope() };
}
