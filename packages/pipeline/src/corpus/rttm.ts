import { basename, dirname, extname, join } from 'node:path';
import { WhospokeError } from '../core/errors.js';
import { groupBy } from '../core/group-by.js';
import { Intervals } from '../core/intervals.js';
import { parseRttm, type RttmTurn } from '../formats/nist.js';
import { searchFolder } from './audio-files.js';
import { type CorpusEntry } from './entry.js';
import { readText, type TextOptions } from './text.js';

/**
 * Each recording's turns, by the recording's id.
 *
 * @example
 * const turns = (await readRttm('reference.rttm')).get('meeting');
 */
export async function readRttm(
  path: string,
  options: TextOptions = {},
): Promise<Map<string, RttmTurn[]>> {
  return parseRttm(await readText(path, options), path);
}

/**
 * The audio file of each id: the one under `folder` with that name, less its extension. An id with
 * no file gets a path that does not exist, so that it fails alone when it is opened.
 *
 * @example
 * const path = (await findRecordings('audio', ['meeting-1'])).get('meeting-1');
 */
export async function findRecordings(
  folder: string,
  ids: Iterable<string>,
): Promise<Map<string, string>> {
  const stemOf = (name: string): string => basename(name, extname(name)).normalize();
  const byStem = groupBy(await searchFolder(folder, {}), stemOf);

  function nameOf(id: string): string {
    const names = byStem.get(id.normalize()) ?? byStem.get(stemOf(id)) ?? [`${id}.wav`];
    // Copies side by side are one recording in two formats; namesakes elsewhere may be anything.
    const beside = names.find((name) => dirname(name) === '.');
    if (beside || new Set(names.map(dirname)).size === 1) return beside ?? names[0];
    throw new WhospokeError(
      'invalid-list',
      `${id} could be ${join(folder, names[0])} or ${join(folder, names.at(-1)!)}. Keep only one.`,
    );
  }
  return new Map([...ids].map((id) => [id, join(folder, nameOf(id))]));
}

/** The stretches of one channel in which one voice alone is heard. */
function withoutOverlap(turns: readonly RttmTurn[]): RttmTurn[] {
  const speakers = [...groupBy(turns, ({ speaker }) => speaker).values()];
  const speech = speakers.map((own) => Intervals.of(own));
  const overlap = Intervals.overlap(speech);
  return speakers
    .flatMap(([first], i) =>
      speech[i].difference(overlap).spans.map((span) => ({ ...first, ...span })),
    )
    .sort((a, b) => a.start - b.start);
}

/** Each speaker's turns. Overlapping speech is left out, since it would mix two voices. */
export async function readRttmCorpus(path: string, options: TextOptions): Promise<CorpusEntry[]> {
  const recordings = await readRttm(path, options);
  const files = await findRecordings(dirname(path), recordings.keys());
  return [...recordings].flatMap(([recording, turns]) =>
    [...groupBy(turns, ({ channel }) => channel).values()]
      .flatMap(withoutOverlap)
      .flatMap(({ speaker, ...stretch }) =>
        speaker === null ? [] : [{ speaker, file: files.get(recording)!, ...stretch, recording }],
      ),
  );
}
