import type { AudioSource, ReadOptions } from '@whospoke/dsp';
import {
  compareClips,
  embedClip,
  embedVoices,
  type ClipComparison,
  type ClipEmbedding,
  type VoiceEmbedding,
} from '../archive/clips.js';
import { Conversations } from '../archive/conversations.js';
import type { ScanOptions } from '../archive/saving.js';
import { Archive } from '../archive/archive.js';
import { Voices } from '../archive/voices.js';
import type { Timeline, TrackEvent } from '../core/timeline.js';
import type { Enrollment } from '../enrollment/commit.js';
import type { PreparedEnrollment } from '../enrollment/prepare.js';
import { scoreAudio, type Candidates } from '../identification/candidates.js';
import {
  asClaim,
  checkDecisionSettings,
  decide,
  type Identification,
} from '../identification/decision.js';
import type { Method } from '../methods/method.js';
import type { Enrollee } from '../store/speakers.js';
import type { Store } from '../store/store.js';
import { type TrackOptions } from '../diarization/options.js';
import type { Tracker } from '../diarization/tracker.js';
import { hostOf } from './archive.js';
import { Context } from './context.js';
import { Enroller } from './enrollment.js';
import type {
  Clip,
  EnrollOptions,
  IdentifyOptions,
  ListenOptions,
  RecognizerOptions,
  TimelineOptions,
} from './options.js';
import * as timelines from './timelines.js';

const DEFAULT_TOP = 5;

/**
 * Enrols people, and finds them in audio. It follows changes to its store, whoever makes them.
 *
 * @example
 * const recognizer = new Recognizer();
 * await recognizer.enroll('Ada', bytesOfAda);
 * const { speaker } = await recognizer.identify(bytesOfClip);
 * await recognizer.close();
 */
export class Recognizer<Audio = AudioSource> {
  readonly store: Store;
  readonly conversations: Conversations<Audio>;
  readonly voices: Voices<Audio>;
  private readonly archive: Archive<Audio>;
  /** @internal */
  readonly context: Context<Audio>;
  private readonly enroller: Enroller<Audio>;

  constructor(options: RecognizerOptions = {}) {
    this.context = new Context({ ...options }, (audio) => this.sourceOf(audio));
    this.store = this.context.store;
    this.archive = new Archive(
      hostOf(this.context, {
        labelOf: (audio) => this.labelOf(audio),
        pathOf: (audio) => this.pathOf(audio),
        openFile: (path) => this.openFile(path),
        enroll: (name, clips, options) => this.enroll(name, clips as Clip<Audio>[], options),
      }),
    );
    this.conversations = new Conversations(this.archive);
    this.voices = new Voices(this.archive);
    this.enroller = new Enroller(this.context, (audio) => this.labelOf(audio));
  }

  /**
   * Adds speech to a person, new or known. Clips count together, and one that is unreadable, of
   * another voice or of several is reported in `failures`. Throws, and changes nothing, if too
   * little is left, or if a new name's voice is already enrolled.
   *
   * @example
   * const { speechSeconds, failures } = await recognizer.enroll('Ada', [first, second]);
   */
  async enroll(
    name: string | Enrollee,
    clips: Clip<Audio> | readonly Clip<Audio>[],
    options: EnrollOptions = {},
  ): Promise<Enrollment> {
    return this.commitEnrollment(await this.prepareEnrollment(name, clips, options), options);
  }

  /** @internal The heavy part of `enroll`. It stores nothing, and may run on any thread. */
  prepareEnrollment(
    name: string | Enrollee,
    clips: Clip<Audio> | readonly Clip<Audio>[],
    options: EnrollOptions = {},
  ): Promise<PreparedEnrollment> {
    return this.enroller.prepare(name, clips, options);
  }

  /** @internal The rest of `enroll`: the checks against the store as it is now, and the write. */
  async commitEnrollment(
    prepared: PreparedEnrollment,
    { signal }: Pick<EnrollOptions, 'signal'> = {},
  ): Promise<Enrollment> {
    const enrollment = await this.enroller.commit(prepared, signal);
    await this.archive.nameVoices();
    return enrollment;
  }

  /**
   * Who speaks in a clip of one person, if anyone enrolled does.
   *
   * @example
   * const result = await recognizer.identify(clip, { top: 2 });
   * if (result.status === 'recognized') console.log(result.speaker, result.confidence);
   */
  async identify(audio: Audio, options: IdentifyOptions = {}): Promise<Identification> {
    const { context } = this;
    const { top = DEFAULT_TOP, speakers, signal } = options;
    const settings = { top, minConfidence: context.minConfidence(options) };
    checkDecisionSettings(settings);
    const candidates = await context.candidates(speakers, signal);
    return decide(candidates, await scoreAudio(context.read(audio, options), candidates), settings);
  }

  /**
   * Whether a clip is of the person claimed: the status is `recognized` if so. The others in the
   * store are scored too, as any of them could be the one who speaks.
   *
   * @example
   * const isAda = (await recognizer.verify('Ada', clip)).status === 'recognized';
   */
  async verify(
    name: string,
    audio: Audio,
    options: Omit<IdentifyOptions, 'speakers' | 'top'> = {},
  ): Promise<Identification> {
    const { context } = this;
    const settings = { top: 1, minConfidence: context.minConfidence(options) };
    const claimed = await context.candidates([name], options.signal);
    const everyone = await context.candidates(undefined, options.signal);
    // Another process may have removed the person between the two.
    const candidates = everyone.names.includes(claimed.names[0]) ? everyone : claimed;
    const scored = await scoreAudio(context.read(audio, options), candidates);
    return decide(claimed, asClaim(scored, candidates.names.indexOf(claimed.names[0])), settings);
  }

  /**
   * Who spoke when. A voice that nobody enrolled has is unknown: its `speaker` is null.
   *
   * @example
   * const { turns } = await recognizer.track(meeting, { speakers: ['Ada', 'Grace'] });
   */
  track(audio: Audio, options: TimelineOptions & TrackOptions = {}): Promise<Timeline> {
    return timelines.track(this.context, audio, options);
  }

  /**
   * Who is speaking, as the audio arrives, with or without anyone enrolled. The last event is the
   * summary.
   *
   * @example
   * for await (const event of recognizer.trackLive({ pcm: process.stdin, sampleRate: 16_000 })) {
   *   if (event.type === 'start') console.log(event.speaker ?? event.voice);
   * }
   */
  trackLive(
    audio: Audio,
    options: TimelineOptions & TrackOptions = {},
  ): AsyncGenerator<TrackEvent> {
    return timelines.trackLive(this.context, audio, options);
  }

  /**
   * A tracker to push samples at the working rate into.
   *
   * @example
   * const tracker = await recognizer.tracker({ live: true });
   * const events = await tracker.push(samples);
   */
  tracker(options: timelines.TrackerOptions = {}): Promise<Tracker> {
    return timelines.tracker(this.context, options);
  }

  /**
   * Who spoke when, enrolled or not. Voices without a name are `speaker-1`, `speaker-2` and so on.
   *
   * @example
   * const { speakers } = await recognizer.diarize(interview, { maxSpeakers: 3 });
   */
  diarize(audio: Audio, options: timelines.DiarizeOptions = {}): Promise<Timeline> {
    return timelines.diarize(this.context, audio, options);
  }

  /**
   * Whether two clips are of one person: by default, the likelier answer.
   * It uses no store. An `AudioError` has `clip`, 0 or 1.
   *
   * @example
   * const { status, confidence } = await recognizer.compare(first, second);
   */
  async compare(
    first: Audio,
    second: Audio,
    options: ReadOptions & Pick<ListenOptions, 'minConfidence'> = {},
  ): Promise<ClipComparison> {
    const { context } = this;
    const minConfidence = context.minConfidence({ minConfidence: options.minConfidence ?? 0.5 });
    const clips = [context.read(first, options), context.read(second, options)] as const;
    return compareClips(await context.embeddingMethod(), clips, minConfidence);
  }

  /**
   * A unit vector for a clip of one person, for a vector database of your own.
   *
   * @example
   * const { model, vector } = await recognizer.embed(clip);
   */
  async embed(audio: Audio, options: ReadOptions = {}): Promise<ClipEmbedding> {
    return embedClip(await this.context.embeddingMethod(), this.context.read(audio, options));
  }

  /**
   * Diarizes a recording, and embeds each of its voices.
   *
   * @example
   * for (const { speaker, vector } of await recognizer.embedVoices(meeting)) save(speaker, vector);
   */
  async embedVoices(
    audio: Audio,
    options: Omit<ScanOptions, 'title'> = {},
  ): Promise<VoiceEmbedding[]> {
    const [method, { diarize }] = [await this.context.embeddingMethod(), this.archive.host];
    return embedVoices(this.sourceOf(audio), { method, diarize }, options);
  }

  /**
   * The method in use.
   *
   * @example
   * console.log((await recognizer.method()).name); // 'neural', or 'ubm' without the networks
   */
  method(): Promise<Method> {
    return this.context.method();
  }

  /**
   * The people named, or else everyone, with their models loaded and any stale ones rebuilt.
   *
   * @example
   * await recognizer.candidates(); // so that the first `identify` is as quick as the rest
   */
  candidates(speakers?: readonly string[]): Promise<Candidates> {
    return this.context.candidates(speakers);
  }

  /**
   * Frees the networks' memory. It closes the store too if `openRecognizer` opened it.
   *
   * @example
   * await recognizer.close();
   */
  close(): Promise<void> {
    return this.context.close();
  }

  protected sourceOf(audio: Audio): AudioSource {
    return audio as AudioSource;
  }

  /** The absolute path of audio that is a file, where there are files. */
  protected readonly pathOf: (audio: Audio) => string | undefined = () => undefined;
  protected readonly openFile: (path: string) => AudioSource | undefined = () => undefined;

  protected labelOf(audio: Audio): string | undefined {
    return audio instanceof File ? audio.name : undefined;
  }
}
