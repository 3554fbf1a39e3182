// Viterbi decoding with a fixed lag: whose is this step, given the little that has followed it?
import { argmax } from '@whospoke/models';
import { Intervals, type Span } from '../core/intervals.js';
import type { TrackEvent } from '../core/timeline.js';
import { isFrameScorer } from '../methods/method.js';
import { SHARED_WEIGHT } from './affinity.js';
import { framesAt, speechAt, unsharedPart, type Blocks } from './chunks.js';
import { posterior } from './clustering.js';
import type { LiveChannel } from './live-channel.js';
import { survivorOf, type LiveVoice, type LiveVoices, type Observation } from './live-voices.js';
import type { SpeechSegment } from './segmentation.js';
import { X } from './x.js';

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

interface Evidence {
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

  /** Steps come in order of their starts. Undefined for one that is too short to tell anything. */
  async decide(step: Step): Promise<{ voice: LiveVoice; confidence: number; named: TrackEvent[] } | undefined> {
    const { voices } = this;
    this.recent = this.recent.filter(({ end }) => end > step.start - X.past);
    const speaking = this.recent.filter(({ end }) => end > step.start).map(({ voice }) => survivorOf(voice));
    const [present, ahead] = await this.evidenceAround(step);
    const totals = this.advance(step, present, ahead, speaking);
    if (totals.size === 0) return undefined;

    const states = [...totals.keys()];
    const afterSwitch = ahead ? greatest(this.withNovelty(ahead.scores)) - this.switchPenalty(step, true) : 0;
    const outlook = states.map((state) => totals.get(state)! + Math.max(ahead?.scores.get(state) ?? 0, afterSwitch));
    const best = argmax(outlook);
    const state = states[best];
    const voice = this.voiceOf(state);
    // A new voice is known by all that has been heard of it, and has no earlier turn to be renamed in.
    const observations = [present, state === 'new' ? ahead : undefined].flatMap((each) => each?.observation ?? []);
    const named = observations
      .flatMap((observation) => voices.hear(voice, observation, speaking))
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
  private advance(step: Step, present: Evidence | undefined, ahead: Evidence | undefined, speaking: readonly LiveVoice[]): Scores {
    const alone = step.own.difference(step.others);
    const previous = this.recent.findLast(
      ({ channel, start, end }) =>
        channel === step.channel && end <= step.start && alone.crop({ start, end }).duration > (end - start) / 2,
    );
    const goesOn = step.segment.start < step.start;
    const entry = previous ? greatest(previous.totals) - this.switchPenalty(step, goesOn) : 0;
    // Windows with context overlap, so each holds only a share of new evidence.
    const share = this.voices.tuning.context > 0 && goesOn ? X.share : 1;
    const totals: Scores = new Map();
    for (const state of ((present ?? ahead)?.scores ?? previous?.totals ?? totals).keys()) {
      const entered = entry - (state === 'new' ? this.voices.tuning.novelty : 0);
      const total = Math.max(previous?.totals.get(state) ?? -Infinity, entered) - entry;
      const isBusy = speaking.some((voice) => this.isOf(state, voice));
      totals.set(state, total + share * (present?.scores.get(state) ?? 0) - (isBusy ? X.lapart : 0));
    }
    return totals;
  }

  private withNovelty(scores: Scores): Scores {
    return scores.has('new') ? new Map(scores).set('new', scores.get('new')! - this.voices.tuning.novelty) : scores;
  }

  private switchPenalty({ segment }: Step, goesOn: boolean): number {
    if (segment.localSpeaker === undefined) return goesOn ? X.lvadStay : X.lvadPause;
    return goesOn ? X.lstay : X.lpause;
  }

  private voiceOf(state: State): LiveVoice {
    if (state === 'new') return this.voices.add();
    return typeof state === 'number' ? this.voices.ofCandidate(state) : survivorOf(state);
  }

  private isOf(state: State, voice: LiveVoice): boolean {
    return typeof state === 'number' ? this.voices.candidates?.ids[state] === voice.person?.id : state === voice;
  }

  /** Of the step and of what follows it. An embedder that needs context hears both in one window. */
  private async evidenceAround(step: Step): Promise<(Evidence | undefined)[]> {
    const { context } = this.voices.tuning;
    const { start, end, segment } = step;
    const windows =
      context > 0
        ? [{ start: Math.max(segment.start, start - context), end: end + X.ahead }]
        : [step, { start: end, end: Math.min(segment.end, end + X.ahead) }];
    return Promise.all(windows.map((window) => this.evidenceOf(step, window)));
  }

  private async evidenceOf({ channel, own, others }: Step, window: Span): Promise<Evidence | undefined> {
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
      const frames = framesAt(channel.frames.at(-1)!, times);
      if (!frames) return undefined;
      enrolled = weighted(candidates.scorer.frameLogLikelihoods(frames), X.frameScale);
      if (isClosedSet) return { scores: new Map(enrolled.entries()) };
    }
    const speech = await speechAt(this.blocks, channel.frames, times);
    if (!speech) return undefined;
    if (candidates && isClosedSet) {
      return { scores: new Map(weighted(candidates.scorer.score(speech.forNaming).scores, X.scoreScale).entries()) };
    }
    const centroid = voices.centroidOf(speech, channel.index, isShared);
    const observation = { start: times.spans[0].start, end: times.spans.at(-1)!.end, speech, centroid };
    const scores: Scores = new Map(voices.all.map((voice) => [voice, voices.llr(observation, voice)]));
    if (voices.mayGrow) scores.set('new', 0);
    if (enrolled) this.addEnrolled(scores, enrolled);
    return { scores, observation };
  }

  /** Frame scores speak for a named voice, and for a new one where they fit someone yet to speak. */
  private addEnrolled(scores: Scores, enrolled: readonly number[]): void {
    const { all, candidates } = this.voices;
    const absent = [...enrolled];
    for (const voice of all) {
      const place = voice.person ? candidates!.ids.indexOf(voice.person.id) : -1;
      if (place < 0) continue;
      scores.set(voice, scores.get(voice)! + X.fuse * enrolled[place]);
      absent[place] = 0;
    }
    const bonus = X.fuseNew * Math.max(0, absent[argmax(absent)]);
    for (const [state, score] of scores) {
      if (state === 'new' || !(state as LiveVoice).person) scores.set(state, score + bonus);
    }
  }
}
