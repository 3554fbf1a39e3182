// The engine for streams: the same blocks on a sliding window, with decisions that are final.
import { WORKING_RATE, joinSamples } from '@whospoke/dsp';
import { Intervals, type Span } from '../core/intervals.js';
import type { TrackEvent, VoiceTurn } from '../core/timeline.js';
import type { Candidates } from '../identification/candidates.js';
import { isFrameScorer, type Band } from '../methods/method.js';
import { centroidOf } from './affinity.js';
import { framesAt, speechAt, unsharedPart, type Blocks } from './chunks.js';
import { LiveChannel } from './live-channel.js';
import { LiveVoices, survivorOf, type LiveVoice, type Observation } from './live-voices.js';
import type { Enrolled } from './enrolled.js';
import type { Settings } from './options.js';
import type { SpeechSegment } from './segmentation.js';
import type { Engine } from './tracker.js';
import { tuningOf, type Tuning } from './tuning.js';
import { TurnWriter } from './turns.js';
import { X } from './x.js';

/** A voice, the place of a candidate in a closed set, or a voice that has not been heard yet. */
type State = LiveVoice | number | 'new';
type Scores = Map<State, number>;

/** Who spoke in one step of one segment. */
interface Decision extends Span {
  readonly channel: LiveChannel;
  readonly voice: LiveVoice;
  /** Viterbi's: per state, how far its best path up to here is behind the best of all. */
  readonly totals: Scores;
}

/** One step of one segment, and what is around it on its channel. */
interface Step extends Span {
  readonly channel: LiveChannel;
  readonly segment: SpeechSegment;
  /** When its local speaker speaks in the window, and when others do. */
  readonly own: Intervals;
  readonly others: Intervals;
}

/** Audio further ahead than this hardly changes a decision. */
const LONGEST_DELAY_SECONDS = 3;

const greatest = (scores: Scores): number => [...scores.values()].reduce((a, b) => Math.max(a, b));

export class LiveEngine implements Engine {
  private readonly tuning: Tuning;
  private readonly voices: LiveVoices;
  private readonly writer = new TurnWriter();
  private readonly channels: LiveChannel[] = [];
  /** Decisions are made at multiples of this many samples, so chunk sizes cannot matter. */
  private readonly tick: number;
  private readonly delay: number;
  private waiting: Float32Array[] = [];
  private recent: Decision[] = [];
  private closedSet?: Candidates;
  private band?: Band;
  /** In samples. */
  private heard: number;
  private decidedUntil: number;

  constructor(
    private readonly blocks: Blocks,
    private readonly enrolled: Enrolled,
    private readonly settings: Settings,
  ) {
    this.tuning = tuningOf(blocks.embedder);
    this.voices = new LiveVoices(blocks, settings);
    this.delay = Math.min(settings.delaySeconds, LONGEST_DELAY_SECONDS);
    const tenths = Math.floor(10 * Math.min(this.tuning.tick, this.delay / 2));
    this.tick = (tenths * WORKING_RATE) / 10;
    this.heard = settings.offset;
    this.decidedUntil = settings.offset / WORKING_RATE;
  }

  get turns(): readonly VoiceTurn[] {
    return this.writer.turns;
  }

  async push(channels: readonly Float32Array[]): Promise<TrackEvent[]> {
    const { tick, waiting } = this;
    const held = waiting[0]?.length ?? 0;
    const all = channels.map((samples, i) =>
      joinSamples([waiting[i] ?? new Float32Array(held), samples]),
    );
    const events: TrackEvent[] = [];
    let at = 0;
    for (; at + tick <= all[0].length; at += tick) {
      this.settings.signal?.throwIfAborted();
      this.hear(all.map((samples) => samples.subarray(at, at + tick)));
      // What falls due before the next tick has to be decided at this one.
      events.push(...(await this.decideUntil((this.heard + tick) / WORKING_RATE - this.delay)));
    }
    this.waiting = all.map((samples) => samples.slice(at));
    return events;
  }

  async finish(): Promise<TrackEvent[]> {
    if (this.waiting.length > 0) this.hear(this.waiting);
    for (const channel of this.channels) channel.finish();
    const events: TrackEvent[] = [];
    while (this.decidedUntil < this.heard / WORKING_RATE) {
      events.push(...(await this.decideUntil(this.decidedUntil + this.tick / WORKING_RATE)));
    }
    return [...events, ...this.writer.settle(Infinity)];
  }

  private hear(channels: readonly Float32Array[]): void {
    channels.forEach((samples, i) =>
      (this.channels[i] ??= new LiveChannel(this.blocks, X.past + this.delay, this.heard)).push(
        samples,
      ),
    );
    this.heard += channels[0].length;
  }

  private async decideUntil(end: number): Promise<TrackEvent[]> {
    const start = this.decidedUntil;
    if (end <= start) return [];
    this.decidedUntil = end;
    const candidates = await this.enrolled.candidates();
    this.closedSet = this.settings.closedSet && this.enrolled.isComplete ? candidates : undefined;
    const events = this.voices.follow(candidates);
    this.recent = this.recent.filter((decision) => decision.end > start - X.past);
    const segments = await Promise.all(this.channels.map((channel) => channel.segments()));
    for (const step of this.stepsIn({ start, end }, segments))
      events.push(...(await this.decide(step)));
    const upcoming = segments.flat().filter((segment) => segment.end > end);
    const silentUntil = Math.min(
      this.heard / WORKING_RATE - 0.25,
      ...upcoming.map((segment) => segment.start),
    );
    return [...events, ...this.writer.settle(Math.max(end, silentUntil))];
  }

  private stepsIn(due: Span, all: readonly SpeechSegment[][]): Step[] {
    const steps: Step[] = [];
    for (const [i, channel] of this.channels.entries()) {
      const segments = all[i];
      for (const segment of segments) {
        const [start, end] = [Math.max(segment.start, due.start), Math.min(segment.end, due.end)];
        // The last moment of a segment goes to nobody, rather than to the wrong voice.
        if (end - start < (segment.end <= due.end ? X.tail : 0.001)) continue;
        const isOwn = ({ localSpeaker }: SpeechSegment): boolean =>
          localSpeaker === segment.localSpeaker;
        const own = Intervals.of(segments.filter(isOwn));
        const others = Intervals.of(segments.filter((each) => !isOwn(each)));
        steps.push({ start, end, channel, segment, own, others });
      }
    }
    return steps.sort((a, b) => a.start - b.start);
  }

  /** One step of Viterbi decoding, with whatever has been heard since as the look-ahead. */
  private async decide(step: Step): Promise<TrackEvent[]> {
    const { tuning } = this;
    const now = this.heard / WORKING_RATE;
    const seconds = step.end - step.start;
    const isContinued = step.segment.start < step.start;
    const isAdditive = tuning.context === 0;
    const window = isAdditive
      ? step
      : { start: Math.max(step.segment.start, step.start - tuning.context), end: now };
    const evidence = await this.evidence(step, window);
    const ahead = isAdditive
      ? await this.evidence(step, { start: step.end, end: step.segment.end })
      : undefined;
    const previous = this.previousOf(step);
    if (!evidence && !previous) return [];
    const share = isAdditive || !isContinued ? 1 : X.share;
    const isVad = step.segment.localSpeaker === undefined;
    const stay = isVad ? X.lvadStay : X.lstay;
    const penalty = isContinued ? stay : isVad ? X.lvadPause : X.lpause;
    const rivals = this.recent.filter(
      (other) =>
        other.end > step.start - 0.3 &&
        (other.channel !== step.channel
          ? other.end > step.start
          : step.others.crop(other).duration > step.own.crop(other).duration ||
            other.end > step.start),
    );
    const totals: Scores = new Map();
    const outlook: Scores = new Map();
    const bestAhead = ahead && greatest(ahead.scores);
    for (const state of (evidence?.scores ?? previous!.totals).keys()) {
      const entry = -(previous ? penalty : 0) - (state === 'new' ? tuning.novelty : 0);
      let total =
        Math.max(previous?.totals.get(state) ?? -Infinity, entry) +
        share * (evidence?.scores.get(state) ?? 0);
      for (const rival of rivals) if (this.isOf(state, rival.voice)) total -= X.lapart;
      totals.set(state, total);
      const switchAhead = stay + (ahead?.scores.get('new') === bestAhead ? tuning.novelty : 0);
      outlook.set(
        state,
        total + (ahead ? Math.max(ahead.scores.get(state)!, bestAhead! - switchAhead) : 0),
      );
    }
    void seconds;
    const highest = greatest(outlook);
    const [state] = [...outlook].find(([, total]) => total === highest)!;
    const voice =
      state === 'new'
        ? this.voices.add()
        : typeof state === 'number'
          ? this.voices.ofCandidate(state)
          : survivorOf(state);
    const best = greatest(totals);
    for (const [each, total] of totals) totals.set(each, total - best);
    if (state === 'new') totals.set(voice, totals.get('new')!).delete('new');

    const speaking = this.recent
      .filter(({ end }) => end > step.start)
      .map((other) => survivorOf(other.voice));
    const named = evidence?.observation
      ? this.voices.hear(voice, evidence.observation, speaking)
      : [];
    const survivor = survivorOf(voice);
    if (survivor !== voice) totals.set(survivor, 0);
    this.recent.push({ start: step.start, end: step.end, channel: step.channel, voice, totals });
    const posterior =
      1 / [...outlook.values()].reduce((sum, total) => sum + Math.exp(total - highest), 0);
    const confidence = posterior * (voice.person?.confidence ?? 1);
    const written = this.writer.write(voice, { start: step.start, end: step.end, confidence });
    // A voice that is named at once never was unknown.
    return [
      ...(state === 'new'
        ? named.filter((event) => event.type !== 'named' || event.voice !== voice.voice)
        : named),
      ...written,
    ];
  }

  private isOf(state: State, voice: LiveVoice): boolean {
    return typeof state === 'number'
      ? this.closedSet?.ids[state] === voice.person?.id
      : state === survivorOf(voice);
  }

  /** The latest decision on the same local speaker. */
  private previousOf({ channel, own, others, start }: Step): Decision | undefined {
    const earlier = this.recent.filter(
      (decision) => decision.channel === channel && decision.end <= start + 1e-6,
    );
    const alone = own.difference(others);
    return earlier.findLast(
      (decision) => alone.crop(decision).duration > (decision.end - decision.start) / 2,
    );
  }

  /** Per state, the log-likelihood of the local speaker's speech in a window. */
  private async evidence(
    { channel, own, others }: Step,
    window: Span,
  ): Promise<{ scores: Scores; observation?: Observation } | undefined> {
    const { blocks, closedSet, tuning, voices } = this;
    const spoken = own.crop(window);
    const alone = Intervals.of(spoken.spans.flatMap((span) => unsharedPart(span, others).spans));
    const times = alone.duration > 0 ? alone : spoken;
    const weight = alone.duration > 0 ? 1 : X.sharedWeight;
    if (closedSet && isFrameScorer(closedSet.scorer)) {
      const frames = framesAt(channel.frames.at(-1)!, times);
      const scores = frames && closedSet.scorer.frameLogLikelihoods(frames);
      return (
        scores && {
          scores: new Map(
            [...scores].map((score, place) => [place, weight * X.frameScale * score]),
          ),
        }
      );
    }
    const speech = await speechAt(blocks, channel.frames, times);
    if (!speech) return undefined;
    if (closedSet) {
      const { scores } = closedSet.scorer.score(speech.forNaming);
      return {
        scores: new Map([...scores].map((score, place) => [place, weight * X.scoreScale * score])),
      };
    }
    const { space } = blocks.embedder;
    const { vector } = space.embed(
      speech.forEmbedding,
      (this.band ??= space.band(speech.forEmbedding)),
    );
    const centroid = centroidOf(vector.slice(), speech.seconds, tuning, weight * speech.seconds);
    const observation = {
      start: times.spans[0].start,
      end: times.spans.at(-1)!.end,
      speech,
      centroid,
    };
    const scores: Scores = new Map(
      voices.all.map((voice) => [voice, voices.llr(observation, voice)]),
    );
    if (voices.all.filter(({ heard }) => heard).length < this.settings.max) scores.set('new', 0);
    return { scores, observation };
  }
}
