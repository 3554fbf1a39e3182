import { stat } from 'node:fs/promises';
import { basename, dirname, extname } from 'node:path';
import { WhospokeError } from '../core/errors.js';
import { groupBy } from '../core/group-by.js';
import { canonicalName } from '../store/names.js';
import { isAudioName } from './audio-files.js';
import { folded } from './paths.js';
import { type CorpusEntry } from './entry.js';
import { isKaldiFolder, readKaldiFolder } from './kaldi.js';
import { readRttmCorpus } from './rttm.js';
import { readSpeakerFolders } from './speaker-folders.js';
import type { ListOptions } from './text.js';

async function readEntries(path: string, options: ListOptions): Promise<CorpusEntry[]> {
  if ((await stat(path)).isDirectory()) {
    return (await isKaldiFolder(path))
      ? readKaldiFolder(path, options)
      : readSpeakerFolders(path, options);
  }
  if (isAudioName(path)) {
    throw new WhospokeError('invalid-argument', `${path} is audio, not a list of speakers.`);
  }
  if (/^\.(xlsx?|ods|numbers)$/i.test(extname(path))) {
    throw new WhospokeError('invalid-list', `${path} is a workbook. Save its sheet as CSV UTF-8.`);
  }
  if (basename(path) === 'wav.scp') return readKaldiFolder(dirname(path), options);
  const entries =
    extname(path).toLowerCase() === '.rttm'
      ? await readRttmCorpus(path, options)
      : await (await import('./table.js')).readTable(path, options);
  return withoutAnonymous(entries, path, options);
}

/** What diarizers call a voice, ours included. It is someone else in the next recording. */
const ANONYMOUS_LABEL =
  /^((speaker|spkr?|voice|cluster|unknown)([-_ #]*\d+|[-_ ][a-z])|\d|unknown)$/i;

/** Whole files under such a label were sorted by a person, so only turns are left out. */
function withoutAnonymous(
  entries: CorpusEntry[],
  path: string,
  { onWarning }: ListOptions,
): CorpusEntry[] {
  const isAnonymous = ({ speaker, start }: CorpusEntry): boolean =>
    start !== undefined && ANONYMOUS_LABEL.test(speaker);
  const example = entries.find(isAnonymous)?.speaker;
  if (example === undefined) return entries;
  const named = entries.filter((entry) => !isAnonymous(entry));
  const advice = `labels such as ${example} are not names, as they mean someone else in each recording. Replace them with names.`;
  if (named.length === 0) {
    throw new WhospokeError('invalid-list', `${path} names nobody: ${advice}`);
  }
  onWarning?.(`Skipped some turns of ${path}: ${advice}`);
  return named;
}

/** Names that look the same are one person. Pasted text brings no-break spaces. */
const plainName = (name: string): string => canonicalName(name.replaceAll('\u00a0', ' '));

/**
 * Whose speech is where, from a folder per speaker, a Kaldi folder, an RTTM file beside its audio,
 * or a CSV or TSV. Files are not opened, so a missing one fails alone when its turn comes.
 *
 * @example
 * const people = groupBySpeaker(await readCorpus('recordings.csv'));
 */
export async function readCorpus(path: string, options: ListOptions = {}): Promise<CorpusEntry[]> {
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
