import { groupBy } from './group-by.js';
import { Intervals, type Span } from './intervals.js';

export type { Span };

/** A stretch of one person's speech, as an annotation gives it. A null speaker has no name. */
export interface Turn extends Span {
  readonly speaker: string | null;
}

/** A turn of a timeline. Turns of different voices may overlap. */
export interface VoiceTurn extends Turn {
  /** Unique in its timeline, and the same on a rerun. */
  readonly id: string;
  /** `v1`, `v2` and so on. It tells strangers apart, and holds within one timeline. */
  readonly voice: string;
  /** How sure it is that the turn is labelled rightly, from 0 to 1. */
  readonly confidence: number;
}

/** One voice's part in a timeline. */
export interface TalkTime {
  /** In a live timeline, the voice's first turns may be from before it had this name. */
  readonly speaker: string | null;
  readonly seconds: number;
  /** Of everyone's summed seconds, from 0 to 1. */
  readonly share: number;
  readonly voice: string;
  /** How many turns it took. */
  readonly turns: number;
  readonly longestTurnSeconds: number;
  /** How long it spoke while another voice did. */
  readonly overlapSeconds: number;
}

/** Who spoke when. Silence has no turn. */
export interface Timeline {
  readonly duration: number;
  /** In order of their starts. */
  readonly turns: readonly VoiceTurn[];
  /** A row per voice, most talk first. */
  readonly speakers: readonly TalkTime[];
  /** The method that told the voices apart. A timeline made from plain turns has none. */
  readonly method?: string;
}

/** A turn begins, a turn ends, an unknown voice gets its name, or the audio is over. */
export type TrackEvent =
  | ({ readonly type: 'start' } & Omit<VoiceTurn, 'end' | 'confidence'>)
  | ({ readonly type: 'turn' } & VoiceTurn)
  | { readonly type: 'named'; readonly voice: string; readonly speaker: string }
  | ({ readonly type: 'summary' } & Timeline);

/** What an unknown voice is called wherever a format has no null. */
export const UNKNOWN_LABEL = 'unknown';

/**
 * A speaker's name, or `unknown`.
 *
 * @example
 * labelOf(null); // 'unknown'
 */
export const labelOf = (speaker: string | null): string => speaker ?? UNKNOWN_LABEL;

/** Gives a turn, or a row of talk time, its label. */
export type VoiceLabels = (owner: Pick<VoiceTurn, 'speaker' | 'voice'>) => string;

/**
 * Labels that keep strangers apart where a format has only a name: `unknown`, `unknown-2` and so
 * on, by first appearance. A voice that is not among `turns` gets the next, so this works live.
 *
 * @example
 * timeline.speakers.map(voiceLabels(timeline.turns)); // ['Ada', 'unknown-2', 'unknown']
 */
export function voiceLabels(turns: readonly VoiceTurn[] = []): VoiceLabels {
  const names = new Set(turns.map(({ speaker }) => speaker));
  const strangers = new Map<string, string>();
  let count = 0;
  const labelFor: VoiceLabels = ({ speaker, voice }) => {
    while (speaker === null && !strangers.has(voice)) {
      const label = ++count === 1 ? UNKNOWN_LABEL : `${UNKNOWN_LABEL}-${count}`;
      if (!names.has(label)) strangers.set(voice, label);
    }
    return speaker ?? strangers.get(voice)!;
  };
  turns.forEach(labelFor);
  return labelFor;
}

export type LabeledTurn = VoiceTurn & { readonly label: string };

export function labeledTurns({ turns }: Timeline): LabeledTurn[] {
  const labelFor = voiceLabels(turns);
  return turns.map((turn) => ({ ...turn, label: labelFor(turn) }));
}

/** To the millisecond. */
export const rounded = (value: number): number => Math.round(value * 1000) / 1000;

/** The id of a timeline's voice, by its index from 0. */
export const voiceId = (index: number): string => `v${index + 1}`;

/** It needs no end, so a live turn has its id from the start. */
export const turnId = (voice: string, start: number): string =>
  `${voice}-${Math.round(start * 1000)}`;

/** When each voice speaks, in order of first appearance. */
export function speechByVoice(turns: readonly VoiceTurn[]): Map<string, Intervals> {
  const voices = groupBy(turns, ({ voice }) => voice);
  return new Map([...voices].map(([voice, own]) => [voice, Intervals.of(own)]));
}

function voiceTurnsOf(turns: readonly (Turn & Partial<VoiceTurn>)[]): VoiceTurn[] {
  const taken = new Set(turns.map(({ voice }) => voice));
  const voices = new Map<string | null, string>();
  let next = 0;
  const voiceOf = (speaker: string | null): string => {
    while (!voices.has(speaker)) {
      const voice = voiceId(next++);
      if (!taken.has(voice)) voices.set(speaker, voice);
    }
    return voices.get(speaker)!;
  };
  return turns
    .toSorted((a, b) => a.start - b.start)
    .map(({ start, end, speaker, voice = voiceOf(speaker), confidence = 1, id }) => {
      return { start, end, speaker, id: id ?? turnId(voice, start), voice, confidence };
    });
}

function talkTimesOf(turns: readonly VoiceTurn[]): TalkTime[] {
  const speech = speechByVoice(turns);
  const overlap = Intervals.overlap(speech.values());
  const total = [...speech.values()].reduce((sum, { duration }) => sum + duration, 0);
  return [...groupBy(turns, ({ voice }) => voice)]
    .map(([voice, own]) => {
      const spoken = speech.get(voice)!;
      const longest = own.reduce((most, { start, end }) => Math.max(most, end - start), 0);
      return {
        speaker: own.findLast(({ speaker }) => speaker !== null)?.speaker ?? null,
        seconds: rounded(spoken.duration),
        share: total > 0 ? rounded(spoken.duration / total) : 0,
        voice,
        turns: own.length,
        longestTurnSeconds: rounded(longest),
        overlapSeconds: rounded(spoken.intersection(overlap).duration),
      };
    })
    .sort((a, b) => b.seconds - a.seconds);
}

/**
 * Makes a timeline of turns, with each voice's talk time. Plain turns get a voice for each
 * speaker, an id, and a confidence of 1.
 *
 * @example
 * timelineOf([{ start: 0.4, end: 5.1, speaker: 'Ada' }], 6).speakers[0].seconds; // 4.7
 */
export function timelineOf(
  turns: readonly (Turn & Partial<VoiceTurn>)[],
  duration: number,
  method?: string,
): Timeline {
  const voiceTurns = voiceTurnsOf(turns);
  return {
    duration: rounded(duration),
    turns: voiceTurns,
    speakers: talkTimesOf(voiceTurns),
    ...(method && { method }),
  };
}

/** The timeline itself, unless it was edited by hand and has plain turns. */
export function withVoices(timeline: Timeline): Timeline {
  const { turns, duration, method } = timeline;
  return turns.every(({ voice }) => voice) ? timeline : timelineOf(turns, duration, method);
}
