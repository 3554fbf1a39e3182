import { groupBy } from '../core/group-by.js';
import type { ClipOptions } from '../recognizer/options.js';

/** One person's speech: a whole file, or the stretch of it from `start` to `end` seconds. */
export interface CorpusEntry {
  readonly speaker: string;
  readonly file: string;
  readonly start?: number;
  readonly end?: number;
  /** The one channel that holds this speech, counted from 1. */
  readonly channel?: number;
  /** Entries with the same value come from one session, such as a chapter or a video. */
  readonly recording?: string;
  /** The utterance id of a Kaldi folder, by which its trial lists refer to the entry. */
  readonly id?: string;
}

/**
 * Each person's entries, in order of first appearance.
 *
 * @example
 * for (const [speaker, entries] of groupBySpeaker(await readCorpus('voices'))) {
 *   await recognizer.enroll(speaker, clipsOf(entries));
 * }
 */
export function groupBySpeaker(entries: readonly CorpusEntry[]): Map<string, CorpusEntry[]> {
  return groupBy(entries, (entry) => entry.speaker);
}

/**
 * One person's entries as clips to enrol. The stretches of one channel of a file make one clip,
 * and are read in one pass.
 *
 * @example
 * for (const { audio, ...clip } of clipsOf(entries)) await recognizer.enroll(name, audioFile(audio), clip);
 */
export function clipsOf(entries: readonly CorpusEntry[]): (ClipOptions & { audio: string })[] {
  const sources = groupBy(entries, ({ file, channel }) => `${channel} ${file}`);
  return [...sources.values()].flatMap((parts) => {
    const [{ file: audio, channel }] = parts;
    const source = { audio, ...(channel && { channel }) };
    const ranges = parts.flatMap(({ start = 0, end }) =>
      end === undefined ? [] : [{ start, end }],
    );
    const openEnded = parts.filter(({ end }) => end === undefined);
    return [
      ...(ranges.length > 0 ? [{ ...source, ranges }] : []),
      ...openEnded.map(({ start }) => ({ ...source, start })),
    ];
  });
}
