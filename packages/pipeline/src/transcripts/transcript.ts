import { WhospokeError } from '../core/errors.js';
import type { Span, Timeline } from '../core/timeline.js';

/** The longest transcript that is read. Ten hours with word times take about a quarter of it. */
export const MAX_TRANSCRIPT_CHARACTERS = 64 * 2 ** 20;

/** Fields that we do not know, which are passed on as they came. */
export interface OtherFields {
  readonly [field: string]: unknown;
}

/** Times are in seconds. An aligner may leave them out, as WhisperX does for numbers. */
export interface Word extends OtherFields {
  readonly word: string;
  readonly start?: number | null;
  readonly end?: number | null;
}

/** What a subtitle had besides its words, for writing it back in the same format. */
export interface CueSource {
  readonly format: 'srt' | 'vtt';
  /** The text with its tags, less those that name a voice. */
  readonly markup: string;
  readonly id?: string;
  readonly settings?: string;
  readonly notes?: string;
}

export interface Segment extends Span, OtherFields {
  readonly text: string;
  readonly words?: readonly Word[];
  readonly cue?: CueSource;
}

/** Words and their times, in the shape of Whisper's JSON. */
export interface Transcript extends OtherFields {
  readonly segments: readonly Segment[];
}

/** Both are null where the timeline has nobody speaking. */
export interface Attribution {
  readonly speaker: string | null;
  readonly voice: string | null;
}

export interface LabeledSegment extends Segment, Attribution {
  readonly words?: readonly (Word & Attribution)[];
}

/** A timeline, and a transcript whose segments and words each have their speaker. */
export interface LabeledTranscript extends Timeline, Transcript {
  readonly segments: readonly LabeledSegment[];
}

export function spanOf({ start, end }: Pick<Word, 'start' | 'end'>): Span | undefined {
  if (typeof start !== 'number') return undefined;
  return { start, end: Math.max(start, end ?? start) };
}

export const transcriptError = (source: string, problem: string): WhospokeError =>
  new WhospokeError('invalid-transcript', `${source}: ${problem}.`);
