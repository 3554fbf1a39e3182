import { join, sep } from 'node:path';
import { WhospokeError } from '../core/errors.js';
import { noAudioIn, searchFolder, type SearchOptions } from './audio-files.js';
import type { CorpusEntry } from './entry.js';

/** Public corpora keep their speakers' folders below others, such as `LibriSpeech/dev-clean`. */
const PUBLIC_LAYOUTS = [
  /(?:^|\/)(?:dev|test|train)-(?:clean|other)[^/]*\/((\d+)\/(\d+)\/\2-\3-\d+\.\w+)$/, // LibriSpeech
  /(?:^|\/)(?:wav|aac|mp4)\/(id\d{5}\/[\w-]{11}\/\d+\.\w+)$/, // VoxCeleb
];

/** The folders that lead to a file, starting with its speaker's. */
function foldersOf(name: string): string[] {
  const path = name.replaceAll(sep, '/');
  const fromSpeaker = PUBLIC_LAYOUTS.map((layout) => layout.exec(path)?.[1]).find(Boolean);
  return (fromSpeaker ?? path).split('/').slice(0, -1);
}

/** One subfolder per speaker. A folder inside a speaker's is taken to be one recording. */
export async function readSpeakerFolders(
  root: string,
  options: SearchOptions,
): Promise<CorpusEntry[]> {
  const names = await searchFolder(root, options);
  if (names.length === 0) throw noAudioIn(root);
  const entries: CorpusEntry[] = [];
  const loose: string[] = [];
  for (const name of names) {
    const folders = foldersOf(name);
    const recording = folders.length > 1 && { recording: folders.join('/') };
    if (folders.length === 0) loose.push(name);
    else entries.push({ speaker: folders[0], file: join(root, name), ...recording });
  }
  if (entries.length === 0) {
    throw new WhospokeError('invalid-argument', `${root} has audio but no subfolder per speaker.`);
  }
  if (loose.length > 0) {
    const others = loose.length > 1 ? ` and ${loose.length - 1} more` : '';
    options.onWarning?.(`Skipped ${join(root, loose[0])}${others}: not in a speaker's subfolder.`);
  }
  return entries;
}
