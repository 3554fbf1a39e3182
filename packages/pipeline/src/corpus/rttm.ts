import { basename, dirname, extname, join } from 'node:path';
import { WhospokeError } from '../core/errors.js';
import { groupBy } from '../core/group-by.js';
import type { Turn } from '../core/timeline.js';
import { parseRttm } from '../formats/rttm.js';
import { searchFolder } from './audio-files.js';
import { type CorpusEntry } from './entry.js';
import { readText } from './text.js';

/** Each recording's turns, by the recording's id. */
export async function readRttm(path: string): Promise<Map<string, Turn[]>> {
  const text = await readText(path);
  try {
    return parseRttm(text);
  } catch (error) {
    if (!(error instanceof WhospokeError)) throw error;
    throw new WhospokeError(error.code, `${path}: ${error.message}`);
  }
}

/**
 * The audio file of each id: the one under `folder` with that name, less its extension. An id with
 * no file gets a path that does not exist, so that it fails alone when it is opened.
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

/** The stretches in which one voice alone is heard. */
function withoutOverlap(turns: readonly Turn[]): Turn[] {
  const changes = turns
    .flatMap(({ start, end, speaker }) => [
      { time: start, speaker, step: 1 },
      { time: end, speaker, step: -1 },
    ])
    .sort((a, b) => a.time - b.time);
  const openTurns = new Map<string | null, number>();
  const stretches: Turn[] = [];
  for (const [index, { time, speaker, step }] of changes.entries()) {
    openTurns.set(speaker, (openTurns.get(speaker) ?? 0) + step);
    if (openTurns.get(speaker) === 0) openTurns.delete(speaker);
    const end = changes[index + 1]?.time ?? time;
    if (openTurns.size !== 1 || end === time) continue;
    const [alone] = openTurns.keys();
    const last = stretches.at(-1);
    const start = last?.speaker === alone && last.end === time ? stretches.pop()!.start : time;
    stretches.push({ start, end, speaker: alone });
  }
  return stretches;
}

/** Named speakers' turns. Overlapping speech is left out, since it would mix two voices. */
export async function readRttmCorpus(path: string): Promise<CorpusEntry[]> {
  const recordings = await readRttm(path);
  const files = await findRecordings(dirname(path), recordings.keys());
  return [...recordings].flatMap(([recording, turns]) =>
    withoutOverlap(turns).flatMap(({ speaker, start, end }) =>
      speaker === null ? [] : [{ speaker, file: files.get(recording)!, start, end, recording }],
    ),
  );
}
