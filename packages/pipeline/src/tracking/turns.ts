import type { Decision } from './steps.js';
import { rounded, timelineOf, type Timeline, type TrackEvent, type Turn } from './timeline.js';

/** A shorter pause belongs to the turn around it. */
const SILENCE_SECONDS = 0.7;

/** Joins decisions, given in order, into turns that begin and end with speech. */
export class TurnWriter {
  private readonly turns: Turn[] = [];
  private events: TrackEvent[] = [];
  /** In frames. */
  private open?: { readonly speaker: string | null; readonly start: number; end: number };

  constructor(private readonly frameSeconds: number) {}

  /** The events that these decisions bring about. */
  write(decisions: Iterable<Decision>): TrackEvent[] {
    for (const { step, speaker } of decisions) {
      step.isSpeech.forEach((flag, index) => {
        if (flag) this.hear(step.first + index, speaker);
        else this.pause(step.first + index);
      });
    }
    return this.events.splice(0);
  }

  /** Ends the last turn, and sums up. */
  finish(duration: number): TrackEvent[] {
    this.close(duration);
    return [...this.events.splice(0), { type: 'summary', ...this.timeline(duration) }];
  }

  timeline(duration: number): Timeline {
    return timelineOf(this.turns, duration);
  }

  private hear(frame: number, speaker: string | null): void {
    if (this.open?.speaker !== speaker) this.close();
    if (!this.open) {
      this.open = { speaker, start: frame, end: frame };
      this.events.push({ type: 'start', start: rounded(frame * this.frameSeconds), speaker });
    }
    this.open.end = frame + 1;
  }

  private pause(frame: number): void {
    if (this.open && (frame + 1 - this.open.end) * this.frameSeconds >= SILENCE_SECONDS) {
      this.close();
    }
  }

  /** The last frame may reach past the audio, hence `latest`. */
  private close(latest: number = Infinity): void {
    if (!this.open) return;
    const turn = {
      start: rounded(this.open.start * this.frameSeconds),
      end: rounded(Math.min(latest, this.open.end * this.frameSeconds)),
      speaker: this.open.speaker,
    };
    this.turns.push(turn);
    this.events.push({ type: 'turn', ...turn });
    this.open = undefined;
  }
}
