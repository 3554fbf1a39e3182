// Online clustering: the voices of a live stream, and their names.
import { argmax } from '@whospoke/models';
import type { Span } from '../core/intervals.js';
import { voiceId, type TrackEvent } from '../core/timeline.js';
import type { Candidates } from '../identification/candidates.js';
import { MIN_SPEECH_SECONDS, confidences } from '../identification/decision.js';
import {
  affinityOf,
  centroidOf,
  linkageOf,
  meanOf,
  reliability,
  type Centroid,
} from './affinity.js';
import type { Band } from '../methods/method.js';
import { pooled, type Blocks, type Speech } from './chunks.js';
import { anonymousLabels } from './naming.js';
import type { Settings } from './options.js';
import { OTHER_CHANNEL_PENALTY, tuningOf, type Tuning } from './tuning.js';
import type { Label } from './turns.js';

/** Some of one local speaker's latest speech. */
export interface Observation extends Span {
  readonly speech: Speech;
  readonly centroid: Centroid;
}

export interface LiveVoice extends Label {
  speaker: string | null;
  /** The id of the speaker whose name it has, and the probability that it is theirs. */
  person?: { readonly id: number; readonly confidence: number };
  /** Nothing is summed up twice, so this takes only speech from `end` on. */
  heard?: Observation;
  /** How much speech it had when it was last compared with the candidates. */
  reviewedSeconds: number;
  /** Per candidate, its LLR at that time. */
  llrs?: Float32Array;
  /** The earlier voice that it turned out to be. */
  mergedInto?: LiveVoice;
}

/** A voice is compared with the candidates again whenever its speech has grown by this factor, */
const REVIEW_GROWTH = 1.2;
/** or by this much. */
const REVIEW_SECONDS = 10;
/** A name, once given, stays while it is this probable. */
const KEEP_CONFIDENCE = 0.1;
/** Less cohesion may come from a second person's speech, which must not make a voice laxer. */
const LEAST_COHESION = 0.8;
/** The edges of a segment move this much from one window to the next. */
const SAME_TIME_SECONDS = 0.1;

export const survivorOf = (voice: LiveVoice): LiveVoice =>
  voice.mergedInto ? survivorOf(voice.mergedInto) : voice;

/** Whether a voice is known from a channel other than this one. */
export const isElsewhere = ({ heard }: LiveVoice, channel: number): boolean =>
  heard !== undefined && heard.centroid.channel !== channel;

export class LiveVoices {
  /** Those that have not been merged, the oldest first. */
  all: LiveVoice[] = [];
  readonly tuning: Tuning;
  candidates?: Candidates;
  /** Whether only the candidates speak. */
  isClosedSet = false;
  private band?: Band;
  private readonly anonymous = anonymousLabels((name) => !!this.candidates?.names.includes(name));
  private made = 0;

  constructor(
    private readonly blocks: Blocks,
    private readonly settings: Settings,
  ) {
    this.tuning = tuningOf(blocks.embedder);
  }

  /** Follows the store: a voice loses the name of someone who was erased, and takes a new name. */
  follow(candidates: Candidates | undefined, isComplete: boolean): TrackEvent[] {
    this.isClosedSet = this.settings.closedSet && isComplete;
    this.candidates = candidates;
    return this.all.flatMap((voice) => {
      voice.reviewedSeconds = 0;
      voice.llrs = undefined;
      if (!voice.person) return [];
      const place = candidates?.ids.indexOf(voice.person.id) ?? -1;
      return this.name(voice, place, voice.person.confidence);
    });
  }

  /** Whether there is room for another voice. */
  get mayGrow(): boolean {
    return this.all.filter(({ heard }) => heard).length < this.settings.max;
  }

  centroidOf({ forEmbedding }: Speech, channel: number, isShared: boolean): Centroid {
    const { embedder } = this.blocks;
    this.band ??= embedder.space.band(forEmbedding);
    return centroidOf(
      embedder.space.embed(forEmbedding, this.band),
      channel,
      isShared,
      this.tuning,
    );
  }

  add(): LiveVoice {
    const voice = { voice: voiceId(this.made++), speaker: null, reviewedSeconds: 0 };
    this.all.push(voice);
    return voice;
  }

  /** The voice of the candidate at this place, which is made if they have none yet. */
  ofCandidate(place: number): LiveVoice {
    const { ids, names } = this.candidates!;
    const person = { id: ids[place], confidence: 1 };
    const known = this.all.find((voice) => voice.person?.id === person.id);
    return known ?? Object.assign(this.add(), { person, speaker: names[place] });
  }

  /** The LLR that this speech is of that voice, and not of a new one. */
  llr({ centroid }: Observation, { heard }: LiveVoice): number {
    if (!heard) return -Infinity;
    const { tuning } = this;
    const { cohesion } = heard.centroid;
    const affinity =
      affinityOf(centroid, heard.centroid, tuning) / Math.max(LEAST_COHESION, cohesion);
    return (
      tuning.scale *
      reliability(centroid.weight, tuning) *
      (affinity - tuning.live.threshold[this.band!])
    );
  }

  /**
   * Adds speech to a voice, which may then turn out to be an earlier one, or get a name. Doubtful
   * speech is left out: were it another's, it would draw more of theirs after it.
   */
  hear(
    voice: LiveVoice,
    observation: Observation,
    isSure: boolean,
    speaking: readonly LiveVoice[],
  ): TrackEvent[] {
    const { heard } = voice;
    if (!heard || observation.start <= heard.start + SAME_TIME_SECONDS) voice.heard = observation;
    else if (isSure && observation.start >= heard.end - SAME_TIME_SECONDS) {
      this.absorb(voice, observation);
    }
    const { speech } = voice.heard!;
    const events = this.review(
      voice,
      observation.speech.seconds > speech.seconds ? observation.speech : speech,
      speaking,
    );
    const twin = this.all.find(
      (other) => other !== voice && !speaking.includes(other) && this.areOne(voice, other),
    );
    if (twin) events.push(...this.merge(voice, twin));
    if (this.settings.labelStrangers) voice.speaker ??= this.anonymous.next().value;
    return events;
  }

  private absorb(voice: LiveVoice, added: Observation): void {
    const { heard } = voice;
    if (!heard) return void (voice.heard = added);
    const [a, b] = [heard.centroid, added.centroid];
    const weight = a.weight + b.weight;
    const products =
      a.weight ** 2 * a.cohesion +
      2 * a.weight * b.weight * affinityOf(a, b, this.tuning) +
      b.weight ** 2 * b.cohesion;
    voice.heard = {
      start: Math.min(heard.start, added.start),
      end: Math.max(heard.end, added.end),
      speech: pooled(this.blocks, [heard.speech, added.speech]),
      centroid: meanOf([a, b], products / weight ** 2),
    };
  }

  private areOne(a: LiveVoice, b: LiveVoice): boolean {
    if (a.person && b.person) {
      if (a.person.id !== b.person.id) return false;
      if (!a.heard || !isElsewhere(b, a.heard.centroid.channel)) return true;
    }
    if (!a.heard || !b.heard) return false;
    const [first, second] = [a.heard.centroid, b.heard.centroid];
    if (Math.min(first.weight, second.weight) < this.tuning.halfSeconds) return false;
    return (
      linkageOf(this.tuning, this.band!)(affinityOf(first, second, this.tuning), first, second) > 0
    );
  }

  /** The earlier voice lives on, and both have the name that either had. */
  private merge(a: LiveVoice, b: LiveVoice): TrackEvent[] {
    const [kept, gone] = this.all.filter((voice) => voice === a || voice === b);
    if (gone.heard) this.absorb(kept, gone.heard);
    gone.heard = undefined;
    gone.mergedInto = kept;
    this.all = this.all.filter((voice) => voice !== gone);
    const person = kept.person ?? gone.person;
    if (!person) return [];
    const place = this.candidates!.ids.indexOf(person.id);
    return [kept, gone].flatMap((voice) => this.name(voice, place, person.confidence));
  }

  private review(voice: LiveVoice, speech: Speech, speaking: readonly LiveVoice[]): TrackEvent[] {
    const { candidates } = this;
    const due = Math.min(
      REVIEW_GROWTH * voice.reviewedSeconds,
      voice.reviewedSeconds + REVIEW_SECONDS,
    );
    if (!candidates || speech.seconds < Math.max(due, MIN_SPEECH_SECONDS)) return [];
    voice.reviewedSeconds = speech.seconds;
    voice.llrs = candidates.scorer.score(speech.forNaming).llrs;
    const posteriors = confidences(this.besideOtherChannels(voice, voice.llrs));
    const best = argmax(posteriors);
    const isFree = !speaking.some(
      (other) => other !== voice && other.person?.id === candidates.ids[best],
    );
    if (posteriors[best] >= this.settings.minConfidence && isFree) {
      return this.name(voice, best, posteriors[best]);
    }
    const own = voice.person ? candidates.ids.indexOf(voice.person.id) : -1;
    return own >= 0 && posteriors[own] < KEEP_CONFIDENCE ? this.name(voice, -1, 0) : [];
  }

  /** A name is unlikely to be this voice's if a voice on another channel has it, and fits it better. */
  private besideOtherChannels({ heard }: LiveVoice, llrs: Float32Array): Float32Array {
    const odds = llrs.slice();
    for (const other of this.all) {
      if (!other.person || !other.llrs || !isElsewhere(other, heard!.centroid.channel)) continue;
      const place = this.candidates!.ids.indexOf(other.person.id);
      if (other.llrs[place] > llrs[place]) odds[place] = llrs[place] - OTHER_CHANNEL_PENALTY;
    }
    return odds;
  }

  /** Gives a voice the name of the candidate at this place, or none for -1. */
  private name(voice: LiveVoice, place: number, confidence: number): TrackEvent[] {
    if (place < 0) {
      voice.person = undefined;
      voice.speaker = this.settings.labelStrangers ? this.anonymous.next().value : null;
      return [];
    }
    const speaker = this.candidates!.names[place];
    const isNews = speaker !== voice.speaker;
    voice.person = { id: this.candidates!.ids[place], confidence };
    voice.speaker = speaker;
    return isNews ? [{ type: 'named', voice: voice.voice, speaker }] : [];
  }
}
