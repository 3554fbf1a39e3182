// The engine for streams: the same blocks on a sliding window, with decisions that are final.
import { WORKING_RATE, joinSamples } from '@whospoke/dsp';
import { Intervals, type Span } from '../core/intervals.js';
import type { TrackEvent, VoiceTurn } from '../core/timeline.js';
import type { Blocks } from './chunks.js';
import type { Enrolled } from './enrolled.js';
import { LiveChannel, PAST_SECONDS } from './live-channel.js';
import { LiveDecoder, type Step } from './live-decoder.js';
import { LiveVoices } from './live-voices.js';
import type { Settings } from './options.js';
import type { SpeechSegment } from './segmentation.js';
import type { Engine } from './tracker.js';
import { tuningOf } from './tuning.js';
import { TurnWriter } from './turns.js';

/** Audio further ahead than this hardly changes a decision. */
const LONGEST_DELAY_SECONDS = 3;
/** Speech may have begun this recently without having been found. */
const UNSEEN_SECONDS = 0.25;
/** So little of a segment's end is not worth a decision. */
const LEAST_TAIL_SECONDS = 0.05;

export class LiveEngine implements Engine {
  private readonly voices: LiveVoices;
  private readonly decoder: LiveDecoder;
  private readonly writer = new TurnWriter();
  private readonly channels: LiveChannel[] = [];
  /** Decisions are made at multiples of this many samples, so chunk sizes cannot matter. */
  private readonly tick: number;
  private readonly delay: number;
  private waiting: Float32Array[] = [];
  /** In samples. */
  private heard: number;
  private decidedUntil: number;

  constructor(
    private readonly blocks: Blocks,
    private readonly enrolled: Enrolled,
    private readonly settings: Settings,
  ) {
    this.voices = new LiveVoices(blocks, settings);
    this.decoder = new LiveDecoder(blocks, this.voices);
    this.delay = Math.min(settings.delaySeconds, LONGEST_DELAY_SECONDS);
    const tenths = Math.floor(
      10 * Math.min(tuningOf(blocks.embedder).live.stepSeconds, this.delay / 2),
    );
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
      (this.channels[i] ??= new LiveChannel(
        this.blocks,
        PAST_SECONDS + this.delay,
        this.heard,
        i,
      )).push(samples),
    );
    this.heard += channels[0].length;
  }

  private async decideUntil(end: number): Promise<TrackEvent[]> {
    const { channels, enrolled, writer } = this;
    const due = { start: this.decidedUntil, end };
    if (end <= due.start) return [];
    this.decidedUntil = end;
    const candidates = await enrolled.candidates();
    const isChanged = candidates !== this.voices.candidates;
    const events = isChanged ? this.voices.follow(candidates, enrolled.isComplete) : [];
    if (isChanged) {
      writer.rename();
      this.decoder.forget();
    }
    const segments = await Promise.all(channels.map((channel) => channel.segments()));
    const steps = channels.flatMap((channel, i) => stepsOf(channel, segments[i], due));
    for (const step of steps.sort((a, b) => a.start - b.start)) {
      const decision = await this.decoder.decide(step);
      if (!decision) continue;
      const { voice, confidence, named } = decision;
      events.push(
        ...named,
        ...writer.write(voice, { start: step.start, end: step.end, confidence }),
      );
    }
    const upcoming = segments
      .flat()
      .flatMap((segment) => (segment.end > end ? [segment.start] : []));
    const silentUntil = Math.min(this.heard / WORKING_RATE - UNSEEN_SECONDS, ...upcoming);
    return [...events, ...writer.settle(Math.max(end, silentUntil))];
  }
}

function stepsOf(channel: LiveChannel, segments: readonly SpeechSegment[], due: Span): Step[] {
  return segments.flatMap((segment) => {
    const [start, end] = [Math.max(segment.start, due.start), Math.min(segment.end, due.end)];
    if (end - start <= (segment.end <= due.end ? LEAST_TAIL_SECONDS : 0)) return [];
    const isOwn = ({ localSpeaker }: SpeechSegment): boolean =>
      localSpeaker === segment.localSpeaker;
    const own = Intervals.of(segments.filter(isOwn));
    const others = Intervals.of(segments.filter((each) => !isOwn(each)));
    return [{ start, end, channel, segment, own, others }];
  });
}
