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

export function groupBy<Item>(
  items: Iterable<Item>,
  keyOf: (item: Item) => string,
): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Each person's entries, in order of first appearance. */
export function groupBySpeaker(entries: readonly CorpusEntry[]): Map<string, CorpusEntry[]> {
  return groupBy(entries, (entry) => entry.speaker);
}
