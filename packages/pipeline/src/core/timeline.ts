/** Seconds on the audio's clock. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** A null speaker is an unknown voice. */
export interface Turn extends Span {
  readonly speaker: string | null;
}

export interface TalkTime {
  readonly speaker: string | null;
  readonly seconds: number;
  /** Of all talk, from 0 to 1. */
  readonly share: number;
}

/** Who spoke when. Silence has no turn. */
export interface Timeline {
  readonly duration: number;
  readonly turns: readonly Turn[];
  /** Most talk first. */
  readonly speakers: readonly TalkTime[];
}

/** A turn begins, a turn ends, or the audio is over. */
export type TrackEvent =
  | { readonly type: 'start'; readonly start: number; readonly speaker: string | null }
  | ({ readonly type: 'turn' } & Turn)
  | ({ readonly type: 'summary' } & Timeline);

/** What an unknown voice is called wherever a format has no null. */
export const UNKNOWN_LABEL = 'unknown';

export const labelOf = (speaker: string | null): string => speaker ?? UNKNOWN_LABEL;

/** To the millisecond. */
export const rounded = (value: number): number => Math.round(value * 1000) / 1000;

/** Adds each voice's talk time to a list of turns. */
export function timelineOf(turns: readonly Turn[], duration: number): Timeline {
  const talk = new Map<string | null, number>();
  for (const { start, end, speaker } of turns) {
    talk.set(speaker, (talk.get(speaker) ?? 0) + end - start);
  }
  const total = [...talk.values()].reduce((sum, seconds) => sum + seconds, 0);
  const speakers = [...talk]
    .sort(([, a], [, b]) => b - a)
    .map(([speaker, seconds]) => ({
      speaker,
      seconds: rounded(seconds),
      share: rounded(seconds / total),
    }));
  return { duration: rounded(duration), turns, speakers };
}
