import { readAudio, type AudioSource, type ReadOptions } from '@whospoke/dsp';
import { WhospokeError } from '../core/errors.js';
import { type TrackEvent, type Timeline } from '../core/timeline.js';
import { enrollTakes, type Enrollment } from '../enrollment/enroll.js';
import { readRanges } from '../enrollment/excerpts.js';
import { Lookalikes } from '../enrollment/lookalikes.js';
import { type Take } from '../enrollment/takes.js';
import { soundsLike } from '../enrollment/warnings.js';
import { asClaim } from '../identification/claim.js';
import {
  DEFAULT_MIN_CONFIDENCE,
  checkDecisionSettings,
  decide,
  type Identification,
} from '../identification/decision.js';
import type { Roster } from '../identification/roster.js';
import { Rosters } from '../identification/rosters.js';
import { scoreAudio } from '../identification/score.js';
import {
  DEFAULT_METHOD,
  loadMethod,
  type MethodName,
  type MethodSettings,
} from '../methods/index.js';
import type { Method } from '../methods/method.js';
import { MemoryStore } from '../store/memory-store.js';
import { recordingLabel, speakerName } from '../store/names.js';
import { unpackSpeech } from '../store/speech.js';
import type { Store } from '../store/store.js';
import { diarizeAudio } from '../tracking/diarize.js';
import { type EmbeddingMethod } from '../tracking/diarizer.js';
import { type TrackOptions } from '../tracking/options.js';
import { trackAudio, Tracker } from '../tracking/tracker.js';
import type {
  Clip,
  EnrollOptions,
  IdentifyOptions,
  ListenOptions,
  TimelineOptions,
} from './options.js';

const DEFAULT_TOP = 5;

export interface RecognizerOptions {
  /** By default, a new `MemoryStore`. */
  readonly store?: Store;
  readonly method?: MethodName | Method;
  readonly settings?: MethodSettings;
  /** A voice is unknown until a name is this probable. Raise it for fewer wrong names. */
  readonly minConfidence?: number;
}

/** What needs the method, which is loaded on first use. */
interface Loaded {
  readonly rosters: Rosters;
  readonly lookalikes: Lookalikes;
}

/** Enrols people, and finds them in audio. It follows changes to its store, whoever makes them. */
export class Recognizer<Audio = AudioSource> {
  readonly store: Store;
  private readonly options: RecognizerOptions;
  private loaded?: Promise<Loaded>;
  private voiceJudge?: Promise<Method>;
  private standIn?: Promise<Method>;

  constructor(options: RecognizerOptions = {}) {
    checkDecisionSettings(options);
    const { store = new MemoryStore(), method, settings, minConfidence } = options;
    this.store = store;
    this.options = { method, settings, minConfidence };
  }

  /**
   * Adds speech to a person, new or known. Clips count together, and a bad one among good ones is
   * reported in `failures`. Throws, and changes nothing, if too little is usable.
   */
  async enroll(
    name: string,
    clips: Clip<Audio> | readonly Clip<Audio>[],
    options: EnrollOptions = {},
  ): Promise<Enrollment> {
    const speaker = speakerName(name);
    const list = [clips].flat() as Clip<Audio>[];
    if (list.length === 0) {
      throw new WhospokeError('invalid-argument', `There is no audio for "${speaker}".`);
    }
    const takes = list.map((clip, index) => {
      const onProgress = (fraction: number): void =>
        options.onProgress?.((index + fraction) / list.length);
      return this.takeOf(clip, { ...options, onProgress });
    });
    const { method } = (await this.load()).rosters;
    const isShipped = method.name === DEFAULT_METHOD && !this.options.settings?.background;
    const voiceJudge = isShipped ? method : await (this.voiceJudge ??= loadMethod(DEFAULT_METHOD));
    const { store } = this;
    const enrollment = await enrollTakes(speaker, takes, {
      store,
      method,
      voiceJudge,
      signal: options.signal,
    });
    return options.compare === false ? enrollment : this.compareWithOthers(enrollment);
  }

  /** Who speaks in a clip of one person, if anyone enrolled does. */
  async identify(audio: Audio, options: IdentifyOptions = {}): Promise<Identification> {
    const settings = {
      top: options.top ?? DEFAULT_TOP,
      minConfidence: this.minConfidence(options),
    };
    checkDecisionSettings(settings);
    const roster = await this.roster(options.speakers);
    return decide(roster.names, await scoreAudio(this.read(audio, options), roster), settings);
  }

  /**
   * Whether a clip is of the person claimed: the status is `recognized` if so. The others in the
   * store are scored too, as any of them could be the one who speaks.
   */
  async verify(
    name: string,
    audio: Audio,
    options: Omit<IdentifyOptions, 'speakers' | 'top'> = {},
  ): Promise<Identification> {
    const settings = { top: 1, minConfidence: this.minConfidence(options) };
    const claimed = await this.roster([name]);
    const everyone = await this.roster();
    // Another process may have removed the person between the two.
    const roster = everyone.names.includes(claimed.names[0]) ? everyone : claimed;
    const scored = await scoreAudio(this.read(audio, options), roster);
    return decide(claimed.names, asClaim(scored, roster.names.indexOf(claimed.names[0])), settings);
  }

  /** Who spoke when. */
  async track(audio: Audio, options: TimelineOptions & TrackOptions = {}): Promise<Timeline> {
    const settings = { ...options, minConfidence: this.minConfidence(options) };
    return trackAudio(this.read(audio, options), await this.roster(options.speakers), settings);
  }

  /** Who is speaking, as the audio arrives. The last event is the summary. */
  async *trackLive(
    audio: Audio,
    options: TimelineOptions & TrackOptions = {},
  ): AsyncGenerator<TrackEvent> {
    const tracker = await this.tracker({ ...options, live: options.live ?? true });
    for await (const chunk of this.read(audio, options)) yield* tracker.push(chunk);
    yield* tracker.finish();
  }

  /** A tracker to push samples at the working rate into. */
  async tracker(options: ListenOptions & TrackOptions = {}): Promise<Tracker> {
    const settings = { ...options, minConfidence: this.minConfidence(options) };
    return new Tracker(await this.roster(options.speakers), settings);
  }

  /** Who spoke when, enrolled or not. `count` is the number of voices, where it is known. */
  async diarize(
    audio: Audio,
    options: TimelineOptions & { readonly count?: number } = {},
  ): Promise<Timeline> {
    const minConfidence = this.minConfidence(options);
    const { rosters } = await this.load();
    const roster = await rosters.of(options.speakers);
    // The default method stands in for one that has no embeddings.
    const method = rosters.method.embedder
      ? rosters.method
      : await (this.standIn ??= loadMethod(DEFAULT_METHOD, this.options.settings));
    return diarizeAudio(this.read(audio, options), {
      count: options.count,
      method: method as EmbeddingMethod,
      roster,
      minConfidence,
    });
  }

  /** The people named, or else everyone, with their models loaded and any stale ones rebuilt. */
  async roster(speakers?: readonly string[]): Promise<Roster> {
    const roster = await (await this.load()).rosters.of(speakers);
    if (roster) return roster;
    if ((speakers ?? (await this.store.list())).length > 0) {
      throw new WhospokeError(
        'too-little-speech',
        'This method finds no voice in the enrolled speech. Add clearer recordings.',
      );
    }
    const message = speakers ? 'The list of speakers is empty.' : 'Nobody is enrolled yet.';
    throw new WhospokeError('no-speakers', message);
  }

  /**
   * Adds a warning if what was just enrolled sounds like someone else. `enroll` does this itself.
   * @internal
   */
  async compareWithOthers(
    enrollment: Enrollment,
    counts: (name: string) => boolean = () => true,
  ): Promise<Enrollment> {
    const { rosters, lookalikes } = await this.load();
    const { speaker, recordings, warnings } = enrollment;
    const [longest] = recordings
      .filter(({ added }) => added)
      .sort((a, b) => b.speechSeconds - a.speechSeconds);
    // Where models have a part in common, comparing would retrain everyone at each enrolment.
    if (!longest || rosters.method.trainShared) return enrollment;
    const [speech] = await this.store.speech(speaker, longest.id);
    const isOther = (name: string): boolean => name !== speaker && counts(name);
    const other = speech && (await lookalikes.find(unpackSpeech(speech), isOther));
    return other ? { ...enrollment, warnings: [...warnings, soundsLike(other)] } : enrollment;
  }

  protected sourceOf(audio: Audio): AudioSource {
    return audio as AudioSource;
  }

  protected labelOf(audio: Audio): string | undefined {
    return audio instanceof File ? audio.name : undefined;
  }

  private load(): Promise<Loaded> {
    return (this.loaded ??= (async () => {
      const { method = DEFAULT_METHOD, settings } = this.options;
      const loaded = typeof method === 'string' ? await loadMethod(method, settings) : method;
      const rosters = new Rosters(this.store, loaded);
      return { rosters, lookalikes: new Lookalikes(rosters) };
    })());
  }

  private minConfidence(options: ListenOptions): number {
    const minConfidence =
      options.minConfidence ?? this.options.minConfidence ?? DEFAULT_MIN_CONFIDENCE;
    checkDecisionSettings({ minConfidence });
    return minConfidence;
  }

  private async *read(
    audio: Audio,
    options: ReadOptions & Pick<TimelineOptions, 'onSamples'>,
  ): AsyncGenerator<Float32Array> {
    for await (const chunk of readAudio(this.sourceOf(audio), options)) {
      options.onSamples?.(chunk);
      yield chunk;
    }
  }

  private takeOf(clip: Clip<Audio>, common: EnrollOptions): Take {
    const hasOptions = typeof clip === 'object' && clip !== null && 'audio' in clip;
    const { audio, ...options } = hasOptions ? { ...common, ...clip } : { ...common, audio: clip };
    const { label = this.labelOf(audio), ranges } = options;
    return {
      label: label === undefined ? null : recordingLabel(label),
      read: () =>
        ranges ? readRanges(this.sourceOf(audio), ranges, options) : this.read(audio, options),
    };
  }
}
