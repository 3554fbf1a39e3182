import { groupBy } from '../core/group-by.js';

/** One person's speech: a whole file, or the stretch of it from `start` to `end` seconds. */
export interface CorpusEntry {
  readonly speaker: string;
  readonly file: string;
  readonly start?: number;
  readonly end?: number;
  /** Entries with the same value come from one sitting, such as a chapter or a video. */
  readonly recording?: string;
  /** The utterance id of a Kaldi folder, by which its trial lists refer to the entry. */
  readonly id?: string;
}

/** Each person's entries, in order of first appearance. */
export function groupBySpeaker(entries: readonly CorpusEntry[]): Map<string, CorpusEntry[]> {
  return groupBy(entries, (entry) => entry.speaker);
}
