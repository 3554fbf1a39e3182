// The tracker of `markov`'s paper: each block of 81 frames goes to the chain that fits it best.
import { WORKING_RATE, joinFrames, type FlaggedFrames, type Stage } from '@whospoke/dsp';
import { argmax, sliceRows, type Matrix } from '@whospoke/models';
import { voiceId, type TrackEvent, type VoiceTurn } from '../core/timeline.js';
import type { Candidates } from '../identification/candidates.js';
import { confidences } from '../identification/decision.js';
import { FRAMES_PER_DECISION } from '../methods/markov/index.js';
import type { Method } from '../methods/method.js';
import { speechOf } from '../methods/speech.js';
import { mixed } from './crosstalk.js';
import type { Enrolled } from './enrolled.js';
import type { Settings } from './options.js';
import { segmentsOfFlags } from './segmentation.js';
import type { Engine } from './tracker.js';
import { TurnWriter, type Label } from './turns.js';

/** The paper has no rule for strangers. Ours scores the latest blocks that one chain has won. */
const SCORED_BLOCKS = 4;

/** It has a voice for each name and one for all strangers, and one person speaks at a time. */
export class MarkovTracker implements Engine {
  private readonly frontEnd: Stage<Float32Array, FlaggedFrames>;
  private readonly writer = new TurnWriter();
  private readonly labels = new Map<string | null, Label>();
  private waiting: FlaggedFrames[] = [];
  private run: { winner: string; statistics: unknown }[] = [];
  private time: number;
  private samples: number;

  constructor(
    private readonly method: Method,
    private readonly enrolled: Enrolled,
    private readonly settings: Settings,
  ) {
    this.frontEnd = method.frontEnd.open();
    this.samples = settings.offset;
    this.time = settings.offset / WORKING_RATE;
  }

  get turns(): readonly VoiceTurn[] {
    return this.writer.turns;
  }

  push(channels: readonly Float32Array[]): Promise<TrackEvent[]> {
    this.samples += channels[0].length;
    return this.take(this.frontEnd.push(mixed(channels)), FRAMES_PER_DECISION);
  }

  async finish(): Promise<TrackEvent[]> {
    return [...(await this.take(this.frontEnd.finish(), 1)), ...this.writer.settle(Infinity)];
  }

  private async take(frames: FlaggedFrames, leastFrames: number): Promise<TrackEvent[]> {
    const all = joinFrames([...this.waiting, frames]);
    const part = (from: number, to: number): FlaggedFrames => ({
      features: sliceRows(all.features, Math.min(from, all.features.rows), to),
      isSpeech: all.isSpeech.subarray(from, to),
    });
    const events: TrackEvent[] = [];
    let at = 0;
    for (; at + leastFrames <= all.isSpeech.length; at += FRAMES_PER_DECISION) {
      events.push(...(await this.decide(part(at, at + FRAMES_PER_DECISION))));
    }
    this.waiting = [part(at, Infinity)];
    return events;
  }

  private async decide(block: FlaggedFrames): Promise<TrackEvent[]> {
    const { frameSeconds } = this.method.frontEnd;
    const spans = segmentsOfFlags(block.isSpeech, frameSeconds, this.time);
    this.time += block.isSpeech.length * frameSeconds;
    if (spans.length === 0) return this.writer.settle(this.time);
    const candidates = await this.enrolled.candidates();
    const { speaker, confidence } = candidates
      ? await this.recognize(speechOf(block), candidates)
      : { speaker: null, confidence: 1 };
    const label = this.labels.get(speaker) ?? { voice: voiceId(this.labels.size), speaker };
    this.labels.set(speaker, label);
    const events = spans.flatMap(({ start, end }) =>
      this.writer.write(label, {
        start,
        end: Math.min(end, this.samples / WORKING_RATE),
        confidence,
      }),
    );
    return [...events, ...this.writer.settle(this.time)];
  }

  private async recognize(
    speech: Matrix,
    { names, scorer }: Candidates,
  ): Promise<{ speaker: string | null; confidence: number }> {
    const { extractor } = this.method;
    const statistics = await extractor.statistics(speech, 'test');
    const best = argmax(scorer.score(statistics).scores);
    const winner = names[best];
    this.run = [
      ...this.run.filter((block) => block.winner === winner),
      { winner, statistics },
    ].slice(-SCORED_BLOCKS);
    const { llrs } = scorer.score(extractor.pool(this.run.map((block) => block.statistics)));
    const confidence = confidences(llrs)[best];
    const isClosed = this.settings.closedSet && this.enrolled.isComplete;
    return isClosed || confidence >= this.settings.minConfidence
      ? { speaker: winner, confidence }
      : { speaker: null, confidence: 1 - confidence };
  }
}
