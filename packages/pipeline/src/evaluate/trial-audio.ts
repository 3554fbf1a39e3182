import { basename, dirname, extname } from 'node:path';
import { WhospokeError } from '../core/errors.js';
import { groupBy } from '../core/group-by.js';
import { findAudioFiles, isAudioName, statOf } from '../corpus/audio-files.js';
import { readCorpus } from '../corpus/corpus.js';
import { groupBySpeaker, type CorpusEntry } from '../corpus/entry.js';
import { isKaldiFolder } from '../corpus/kaldi.js';
import { listedPath } from '../corpus/paths.js';
import { findRecordings } from '../corpus/rttm.js';
import type { TextOptions } from '../corpus/text.js';
import { quoted } from '../text/lines.js';

/**
 * The audio behind each name in a trial list. In a plain folder a name is a path from there, a
 * speaker's subfolder, or a file's name less its extension. In a Kaldi folder or a table it is an
 * utterance or a speaker.
 */
export async function findTrialAudio(
  source: string,
  names: ReadonlySet<string>,
  options: TextOptions,
): Promise<Map<string, CorpusEntry[]>> {
  const isPlainFolder = (await statOf(source))?.isDirectory() && !(await isKaldiFolder(source));
  return isPlainFolder
    ? findInFolder(source, [...names])
    : findInCorpus(source, [...names], options);
}

async function findInFolder(
  folder: string,
  names: readonly string[],
): Promise<Map<string, CorpusEntry[]>> {
  const files = new Map<string, string[]>();
  for (const name of names) {
    const path = listedPath(folder, name);
    if (isAudioName(name)) files.set(name, [path]);
    else if (await statOf(path)) files.set(name, await findAudioFiles([path]));
  }
  const stems = names.filter((name) => !files.has(name));
  if (stems.length > 0) {
    for (const [name, file] of await findRecordings(folder, stems)) files.set(name, [file]);
  }
  return new Map(
    [...files].map(([name, own]) => [name, own.map((file) => ({ speaker: name, file }))]),
  );
}

async function findInCorpus(
  path: string,
  names: readonly string[],
  { textEncoding }: TextOptions,
): Promise<Map<string, CorpusEntry[]>> {
  const entries = await readCorpus(path, { textEncoding });
  const byId = groupBy(entries, ({ id, file }) => id ?? basename(file, extname(file)));
  const byFile = groupBy(entries, ({ file }) => file);
  const bySpeaker = groupBySpeaker(entries);
  return new Map(
    names.map((name) => {
      const found =
        byId.get(name) ??
        byFile.get(listedPath(dirname(path), name)) ??
        bySpeaker.get(name.normalize());
      if (found) return [name, found];
      throw new WhospokeError(
        'invalid-list',
        `The trials name ${quoted(name)}, which is no utterance or speaker of ${path}.`,
      );
    }),
  );
}
