import {
  rounded,
  timelineOf,
  turnId,
  voiceId,
  type Timeline,
  type TrackEvent,
  type Turn,
  type VoiceTurn,
} from '../core/timeline.js';

/** A shorter pause belongs to the turn around it. */
const SILENCE_SECONDS = 0.7;
/** A shorter sound that a pause follows is a click or a breath, and begins no turn. */
const CLICK_SECONDS = 0.15;

/** Joins decisions on short steps, given in order, into turns. */
export class TurnWriter {
  private readonly turns: VoiceTurn[] = [];
  private readonly voices: (string | null)[] = [];
  private open?: Turn;

  /** Takes more decisions, after which nobody speaks before `silentUntil`. */
  write(decisions: readonly Turn[], silentUntil: number = 0): TrackEvent[] {
    const events: TrackEvent[] = [];
    for (const [index, { start, end, speaker }] of decisions.entries()) {
      if (this.open?.speaker !== speaker || this.hasEndedBy(start)) events.push(...this.close());
      const pause = (decisions[index + 1]?.start ?? silentUntil) - end;
      if (!this.open && end - start < CLICK_SECONDS && pause > 2 * CLICK_SECONDS) continue;
      if (!this.open)
        events.push({
          type: 'start',
          start: rounded(start),
          speaker,
          ...this.idsOf(speaker, start),
        });
      this.open = { start: this.open?.start ?? start, end, speaker };
    }
    if (this.hasEndedBy(silentUntil)) events.push(...this.close());
    return events;
  }

  /** Ends the last turn, whose last frame may reach past the audio. */
  finish(duration: number): TrackEvent[] {
    this.open &&= { ...this.open, end: Math.min(this.open.end, duration) };
    return this.close();
  }

  /** The turns that have ended. */
  timeline(duration: number): Timeline {
    return timelineOf([...this.turns], duration);
  }

  private idsOf(speaker: string | null, start: number): { id: string; voice: string } {
    if (!this.voices.includes(speaker)) this.voices.push(speaker);
    const voice = voiceId(this.voices.indexOf(speaker));
    return { id: turnId(voice, start), voice };
  }

  private hasEndedBy(time: number): boolean {
    return this.open !== undefined && rounded(time - this.open.end) >= SILENCE_SECONDS;
  }

  private close(): TrackEvent[] {
    if (!this.open) return [];
    const { start, end, speaker } = this.open;
    const turn = {
      start: rounded(start),
      end: rounded(end),
      speaker,
      ...this.idsOf(speaker, start),
      confidence: 1,
    };
    this.open = undefined;
    this.turns.push(turn);
    return [{ type: 'turn', ...turn }];
  }
}
