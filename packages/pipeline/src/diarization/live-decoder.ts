// Viterbi decoding with a fixed lag: whose is this step, given the little that has followed it?
import { argmax } from '@whospoke/models';
import { Intervals, type Span } from '../core/intervals.js';
import type { TrackEvent } from '../core/timeline.js';
import { isFrameScorer } from '../methods/method.js';
import { SHARED_WEIGHT } from './affinity.js';
import { framesAt, speechAt, unsharedPart, type Blocks } from './chunks.js';
import { posterior } from './clustering.js';
import { PAST_SECONDS, type LiveChannel } from './live-channel.js';
import {
  isElsewhere,
  survivorOf,
  type LiveVoice,
  type LiveVoices,
  type Observation,
} from './live-voices.js';
import type { SpeechSegment } from './segmentation.js';
import { FRAME_SCALE, OTHER_CHANNEL_PENALTY, OVERLAP_PENALTY, switchPenalty } from './tuning.js';

/** The part of a segment that is due for its decision. */
export interface Step extends Span {
  readonly channel: LiveChannel;
  readonly segment: SpeechSegment;
  /** When its local speaker speaks in the channel's window, and when others do. */
  readonly own: Intervals;
  readonly others: Intervals;
}

/** A voice, the place of a candidate in a closed set, or a voice that has not been heard yet. */
type State = LiveVoice | number | 'new';
/** A log-likelihood for each state. */
type Scores = Map<State, number>;

interface ScoredWindow {
  readonly scores: Scores;
  /** A closed set needs none. */
  readonly observation?: Observation;
}

interface Decision extends Span {
  readonly channel: LiveChannel;
  readonly voice: LiveVoice;
  /** Per state, how far its best path up to here is behind the best of all. */
  readonly totals: Scores;
}

/** Speech further ahead may well be someone else's. */
const AHEAD_SECONDS = 1;
/** Windows with context overlap, so each holds only this share of new speech. */
const FRESH_SHARE = 0.6;
/** Nats per unit of a candidate's score. */
const SCORE_SCALE = 0.3;
/** In an open set, enrolment on another day counts less than how people sound in this stream. */
const ENROLLED_SHARE = 0.6;
/** A voice that has no name after this much speech is probably a stranger's. */
const SETTLED_SECONDS = 2;

function greatest(scores: Scores): number {
  const values = [...scores.values()];
  return values[argmax(values)];
}

export class LiveDecoder {
  private recent: Decision[] = [];

  constructor(
    private readonly blocks: Blocks,
    private readonly voices: LiveVoices,
  ) {}

  /** For when the candidates have changed, and their places with them. */
  forget(): void {
    this.recent = [];
  }

  /** Steps come in order of their starts. Undefined for one that is too short to tell anything. */
  async decide(
    step: Step,
  ): Promise<{ voice: LiveVoice; confidence: number; named: TrackEvent[] } | undefined> {
    const { voices } = this;
    this.recent = this.recent.filter(({ end }) => end > step.start - PAST_SECONDS);
    const speaking = this.recent
      .filter(({ end }) => end > step.start)
      .map(({ voice }) => survivorOf(voice));
    const [present, ahead] = await this.scoreAround(step);
    const totals = this.advance(step, present, ahead, speaking);
    if (totals.size === 0) return undefined;

    const states = [...totals.keys()];
    const afterSwitch = ahead ? greatest(this.withNovelty(ahead.scores)) - switchPenalty(false) : 0;
    const outlook = states.map(
      (state) => totals.get(state)! + Math.max(ahead?.scores.get(state) ?? 0, afterSwitch),
    );
    const best = argmax(outlook);
    const state = states[best];
    const voice = this.voiceOf(state);
    // A new voice is known by all that has been heard of it, and has no earlier turn to be renamed in.
    const observations = [present, state === 'new' ? ahead : undefined].flatMap(
      (each) => each?.observation ?? [],
    );
    const fit = (present?.scores.get(state) ?? 0) + (ahead?.scores.get(state) ?? 0);
    const isSure =
      state === 'new' ||
      (fit > 0 &&
        (present?.observation?.speech.seconds ?? 0) >= 2 * voices.tuning.live.contextSeconds);
    const named = observations
      .flatMap((observation) => voices.hear(voice, observation, isSure, speaking))
      .filter((event) => state !== 'new' || !('voice' in event) || event.voice !== voice.voice);
    if (typeof state !== 'number') {
      const total = totals.get(state)!;
      totals.delete(state);
      totals.set(survivorOf(voice), total);
    }
    this.recent.push({ start: step.start, end: step.end, channel: step.channel, voice, totals });
    return { voice, named, confidence: posterior(outlook, best) * (voice.person?.confidence ?? 1) };
  }

  /** The totals after this step. They go on from the latest decision on the same local speaker. */
  private advance(
    step: Step,
    present: ScoredWindow | undefined,
    ahead: ScoredWindow | undefined,
    speaking: readonly LiveVoice[],
  ): Scores {
    const alone = step.own.difference(step.others);
    const previous = this.recent.findLast(
      ({ channel, start, end }) =>
        channel === step.channel &&
        end <= step.start &&
        alone.crop({ start, end }).duration > (end - start) / 2,
    );
    const goesOn = step.segment.start < step.start;
    const entry = previous ? greatest(previous.totals) - switchPenalty(!goesOn) : 0;
    const share = this.voices.tuning.live.contextSeconds > 0 && goesOn ? FRESH_SHARE : 1;
    const totals: Scores = new Map();
    for (const state of ((present ?? ahead)?.scores ?? previous?.totals ?? totals).keys()) {
      const entered = entry - this.entryPenalty(state, step);
      const total = Math.max(previous?.totals.get(state) ?? -Infinity, entered) - entry;
      const isBusy = speaking.some((voice) => this.isOf(state, voice));
      totals.set(
        state,
        total + share * (present?.scores.get(state) ?? 0) - (isBusy ? OVERLAP_PENALTY : 0),
      );
    }
    return totals;
  }

  private entryPenalty(state: State, { channel }: Step): number {
    if (state === 'new') return this.voices.tuning.live.newVoicePenalty;
    return typeof state !== 'number' && isElsewhere(state, channel.index)
      ? OTHER_CHANNEL_PENALTY
      : 0;
  }

  private withNovelty(scores: Scores): Scores {
    return scores.has('new')
      ? new Map(scores).set('new', scores.get('new')! - this.voices.tuning.live.newVoicePenalty)
      : scores;
  }

  private voiceOf(state: State): LiveVoice {
    if (state === 'new') return this.voices.add();
    return typeof state === 'number' ? this.voices.ofCandidate(state) : survivorOf(state);
  }

  private isOf(state: State, voice: LiveVoice): boolean {
    return typeof state === 'number'
      ? this.voices.candidates?.ids[state] === voice.person?.id
      : state === voice;
  }

  /** Of the step and of what follows it. An embedder that needs context hears both in one window. */
  private async scoreAround(step: Step): Promise<(ScoredWindow | undefined)[]> {
    const context = this.voices.tuning.live.contextSeconds;
    const { start, end, segment } = step;
    const windows =
      context > 0
        ? [{ start: Math.max(segment.start, start - context), end: end + AHEAD_SECONDS }]
        : [step, { start: end, end: Math.min(segment.end, end + AHEAD_SECONDS) }];
    return Promise.all(windows.map((window) => this.scoreWindow(step, window)));
  }

  private async scoreWindow(
    { channel, own, others }: Step,
    window: Span,
  ): Promise<ScoredWindow | undefined> {
    const { voices } = this;
    const { candidates, isClosedSet } = voices;
    const spoken = own.crop(window);
    const alone = Intervals.of(spoken.spans.flatMap((span) => unsharedPart(span, others).spans));
    const isShared = alone.duration === 0;
    const times = isShared ? spoken : alone;
    const weighted = (scores: Float32Array, scale: number): number[] =>
      Array.from(scores, (score) => (isShared ? SHARED_WEIGHT : 1) * scale * score);

    let enrolled: number[] | undefined;
    if (candidates && isFrameScorer(candidates.scorer)) {
      const frames = framesAt(channel.frames.at(-1)!, times, voices.tuning);
      if (!frames) return undefined;
      enrolled = weighted(candidates.scorer.frameLogLikelihoods(frames), FRAME_SCALE);
      if (isClosedSet) return { scores: new Map(enrolled.entries()) };
    }
    const speech = await speechAt(this.blocks, channel.frames, times);
    if (!speech) return undefined;
    if (candidates && isClosedSet) {
      return {
        scores: new Map(
          weighted(candidates.scorer.score(speech.forNaming).scores, SCORE_SCALE).entries(),
        ),
      };
    }
    const centroid = voices.centroidOf(speech, channel.index, isShared);
    const observation = {
      start: times.spans[0].start,
      end: times.spans.at(-1)!.end,
      speech,
      centroid,
    };
    const scores: Scores = new Map(
      voices.all.map((voice) => [voice, voices.llr(observation, voice)]),
    );
    if (voices.mayGrow) scores.set('new', 0);
    if (enrolled) this.addEnrolled(scores, enrolled);
    return { scores, observation };
  }

  /** Frames that fit a candidate speak against every settled voice that does not have their name. */
  private addEnrolled(scores: Scores, enrolled: readonly number[]): void {
    const { all, candidates } = this.voices;
    const best = Math.max(0, enrolled[argmax(enrolled)]);
    for (const voice of all) {
      const place = voice.person ? candidates!.ids.indexOf(voice.person.id) : -1;
      const isSettled = voice.reviewedSeconds > SETTLED_SECONDS;
      const fit = enrolled[place] ?? (isSettled ? best / 2 : best);
      scores.set(voice, scores.get(voice)! - ENROLLED_SHARE * (best - fit));
    }
  }
}
