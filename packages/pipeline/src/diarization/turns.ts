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
  speaker: string | null;
  /** Of speech, and of speech weighted by its confidence. */
  seconds: number;
  confidentSeconds: number;
}

/** A shorter pause belongs to the turn around it, unless somebody else has begun meanwhile. */
const SILENCE_SECONDS = 0.9;

/** A new name holds for this much of the turn before it. After more, it begins a turn of its own. */
const NAMING_SECONDS = 1;

/** Joins attributions, given in order of their starts, into turns, which may overlap. */
export class TurnWriter {
  /** Those that have ended. They never change. */
  readonly turns: VoiceTurn[] = [];
  private readonly open = new Map<Label, OpenTurn>();
  /** When the latest turn began. */
  private latestStart = -Infinity;

  write(label: Label, { start, end, confidence }: Attribution): TrackEvent[] {
    const events = this.settle(start);
    const earlier = this.open.get(label);
    if (earlier && earlier.speaker !== label.speaker) {
      if (start - earlier.start > NAMING_SECONDS) events.push(this.close(label));
      else earlier.speaker = label.speaker;
    }
    if (!this.open.has(label)) {
      this.latestStart = start;
      events.push(...this.settle(start), { type: 'start', ...headOf(label, start) });
      this.open.set(label, { start, end, speaker: label.speaker, seconds: 0, confidentSeconds: 0 });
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
    return ended.map(([label]) => this.close(label));
  }

  /** Gives open turns their voices' present names, so that none is sent under an erased one. */
  rename(): void {
    for (const [{ speaker }, turn] of this.open) turn.speaker = speaker;
  }

  private close(label: Label): TrackEvent {
    const { start, end, speaker, seconds, confidentSeconds } = this.open.get(label)!;
    this.open.delete(label);
    const confidence = rounded(confidentSeconds / seconds);
    const { id, voice } = headOf(label, start);
    const turn = { start: rounded(start), end: rounded(end), speaker, id, voice, confidence };
    this.turns.push(turn);
    return { type: 'turn', ...turn };
  }

  private hasEnded({ end }: OpenTurn, time: number): boolean {
    const isInterrupted = this.latestStart > end - PAUSE_SECONDS;
    return rounded(time - end) >= (isInterrupted ? PAUSE_SECONDS : SILENCE_SECONDS);
  }
}

function headOf({ voice, speaker }: Label, start: number): Omit<VoiceTurn, 'end' | 'confidence'> {
  return { start: rounded(start), speaker, id: turnId(voice, start), voice };
}
