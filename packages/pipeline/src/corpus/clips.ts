import { groupBy } from '../core/group-by.js';
import type { ClipOptions } from '../recognizer/options.js';
import { type CorpusEntry } from './entry.js';

/** One person's entries as clips to enrol. A file's stretches make one clip, and are read in one pass. */
export function clipsOf(entries: readonly CorpusEntry[]): (ClipOptions & { audio: string })[] {
  return [...groupBy(entries, ({ file }) => file)].flatMap(([audio, parts]) => {
    const ranges = parts.flatMap(({ start = 0, end }) =>
      end === undefined ? [] : [{ start, end }],
    );
    const openEnded = parts.filter(({ end }) => end === undefined);
    return [
      ...(ranges.length > 0 ? [{ audio, ranges }] : []),
      ...openEnded.map(({ start }) => ({ audio, start })),
    ];
  });
}
