// Attributed stretches of speech to turns.
import type { Span } from '../core/intervals.js';
import { rounded, turnId, type TrackEvent, type VoiceTurn } from '../core/timeline.js';
import { PAUSE_SECONDS } from './segmentation.js';

/** A stretch of speech, and the probability that it is labelled rightly. */
export interface Attribution extends Span {
  readonly confidence: number;
}

/** Whom a turn belongs to. A live voice's `speaker` may change while its turn is open. */
export interface Label {
  readonly voice: string;
  readonly speaker: string | null;
}

interface OpenTurn {
  readonly start: number;
  end: number;
  /** Of speech, and of speech weighted by its confidence. */
  seconds: number;
  confidentSeconds: number;
}

/** A shorter pause belongs to the turn around it, unless somebody else has begun meanwhile. */
const SILENCE_SECONDS = 0.9;

/** Joins attributions, given in order of their starts, into turns, which may overlap. */
export class TurnWriter {
  /** Those that have ended. They never change. */
  readonly turns: VoiceTurn[] = [];
  private readonly open = new Map<Label, OpenTurn>();
  /** When the latest turn began. */
  private latestStart = -Infinity;

  write(label: Label, { start, end, confidence }: Attribution): TrackEvent[] {
    const isNew = !this.open.has(label) || this.hasEnded(this.open.get(label)!, start);
    const events = this.settle(start);
    if (isNew) {
      this.latestStart = start;
      this.open.set(label, { start, end, seconds: 0, confidentSeconds: 0 });
      events.push(...this.settle(start), { type: 'start', ...headOf(label, start) });
    }
    const turn = this.open.get(label)!;
    turn.end = Math.max(turn.end, end);
    turn.seconds += end - start;
    turn.confidentSeconds += confidence * (end - start);
    return events;
  }

  /** Ends the turns that cannot go on, now that all speech that starts before `time` is written. */
  settle(time: number): TrackEvent[] {
    const ended = [...this.open].filter(([, turn]) => this.hasEnded(turn, time));
    return ended.map(([label, { start, end, seconds, confidentSeconds }]) => {
      this.open.delete(label);
      const confidence = rounded(confidentSeconds / seconds);
      const turn = { ...headOf(label, start), end: rounded(end), confidence };
      this.turns.push(turn);
      return { type: 'turn', ...turn };
    });
  }

  private hasEnded({ end }: OpenTurn, time: number): boolean {
    const isInterrupted = this.latestStart > end - PAUSE_SECONDS;
    return rounded(time - end) >= (isInterrupted ? PAUSE_SECONDS : SILENCE_SECONDS);
  }
}

function headOf({ voice, speaker }: Label, start: number): Omit<VoiceTurn, 'end' | 'confidence'> {
  return { start: rounded(start), speaker, id: turnId(voice, start), voice };
}
