import { stat } from 'node:fs/promises';
import { basename, dirname, extname } from 'node:path';
import { WhospokeError } from '../core/errors.js';
import { groupBy } from '../core/group-by.js';
import { canonicalName } from '../store/names.js';
import { isAudioName, type SearchOptions } from './audio-files.js';
import { folded } from './disk-spelling.js';
import { type CorpusEntry } from './entry.js';
import { isKaldiFolder, readKaldiFolder } from './kaldi.js';
import { readRttmCorpus } from './rttm.js';
import { readSpeakerFolders } from './speaker-folders.js';

async function readEntries(path: string, options: SearchOptions): Promise<CorpusEntry[]> {
  if ((await stat(path)).isDirectory()) {
    return (await isKaldiFolder(path)) ? readKaldiFolder(path) : readSpeakerFolders(path, options);
  }
  if (isAudioName(path)) {
    throw new WhospokeError('invalid-argument', `${path} is audio, not a list of speakers.`);
  }
  if (/^\.(xlsx?|ods|numbers)$/i.test(extname(path))) {
    throw new WhospokeError('invalid-list', `${path} is a workbook. Save its sheet as CSV UTF-8.`);
  }
  if (basename(path) === 'wav.scp') return readKaldiFolder(dirname(path));
  if (extname(path).toLowerCase() === '.rttm') return readRttmCorpus(path);
  return (await import('./table.js')).readTable(path);
}

/** Names that look the same are one person. Pasted text brings no-break spaces. */
const plainName = (name: string): string => canonicalName(name.replaceAll('\u00a0', ' '));

/**
 * Whose speech is where, from a folder per speaker, a Kaldi folder, an RTTM file beside its audio,
 * or a CSV or TSV. Files are not opened, so a missing one fails alone when its turn comes.
 */
export async function readCorpus(
  path: string,
  options: SearchOptions = {},
): Promise<CorpusEntry[]> {
  const entries = await readEntries(path, options);
  if (entries.length === 0) throw new WhospokeError('invalid-list', `${path} lists no recordings.`);
  const named = entries.map((entry) => ({ ...entry, speaker: plainName(entry.speaker) }));
  for (const alike of groupBy(new Set(named.map(({ speaker }) => speaker)), folded).values()) {
    if (alike.length === 1) continue;
    options.onWarning?.(
      `${alike.join(' and ')} differ only in letter case, yet count as different people.`,
    );
  }
  return named;
}
