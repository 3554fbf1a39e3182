import { readdir } from 'node:fs/promises';
import { basename, dirname, extname, join, relative } from 'node:path';
import { groupBy } from '../core/group-by.js';
import { MAX_TRANSCRIPT_CHARACTERS, type Transcript } from '../transcripts/transcript.js';
import { folded } from './paths.js';
import { decodeFile, type TextOptions } from './text.js';

/** JSON comes first, since it may have word times. */
const EXTENSIONS = ['.json', '.vtt', '.srt'];
/** As in `show.en-GB.vtt`. */
const LANGUAGE_TAG = /\.[a-z]{2,3}(-[a-z\d]+)*$/;
/** Other JSON lies beside recordings too, our own timelines for one. */
const TRANSCRIPT_FIELD = /"(segments|transcription|words|word_segments|text)"\s*:/;

/**
 * Reads a file of Whisper's JSON, SRT or WebVTT.
 *
 * @example
 * labelTranscript(timeline, await readTranscript('show.json'));
 */
export async function readTranscript(path: string, options: TextOptions = {}): Promise<Transcript> {
  const { parseTranscript } = await import('../transcripts/parse.js');
  return parseTranscript(await decodeFile(path, MAX_TRANSCRIPT_CHARACTERS, options), path);
}

const stemOf = (name: string): string => folded(basename(name, extname(name)));

/** Gives the transcripts in a folder that are named after a recording, the likeliest first. */
async function indexOf(folder: string): Promise<(recording: string) => string[]> {
  const names = (await readdir(folder).catch(() => [])).sort();
  const byKind = EXTENSIONS.map((extension) => {
    const own = names.filter((name) => extname(name).toLowerCase() === extension);
    return {
      exact: groupBy(own, stemOf),
      tagged: groupBy(own, (name) => stemOf(name).replace(LANGUAGE_TAG, '')),
    };
  });
  return (recording) => {
    const [stem, whole] = [stemOf(recording), folded(basename(recording))];
    const exact = byKind.flatMap(({ exact }) =>
      [whole, stem].flatMap((key) => exact.get(key) ?? []),
    );
    // Of several languages, none is the obvious one.
    const tagged = byKind
      .map(({ tagged }) => tagged.get(stem) ?? [])
      .filter(({ length }) => length === 1);
    return [...new Set([...exact, ...tagged.flat()])].map((name) => join(folder, name));
  };
}

async function firstTranscript(paths: readonly string[]): Promise<string | undefined> {
  for (const path of paths.slice(0, -1)) {
    if (extname(path).toLowerCase() !== '.json') return path;
    const text = await decodeFile(path, MAX_TRANSCRIPT_CHARACTERS, {}).catch(() => undefined);
    if (text === undefined || TRANSCRIPT_FIELD.test(text)) return path;
  }
  return paths.at(-1);
}

export interface TranscriptSearch {
  /** Where the transcripts are, if not beside their recordings. */
  readonly folder?: string;
  /** The folders that the recordings were found in, whose subfolders `folder` may mirror. */
  readonly roots?: readonly string[];
}

/**
 * The transcript of each recording that has one: for `show.mp3`, `show.json`, `show.vtt` or
 * `show.srt`, also with `.mp3` or a language before the extension.
 *
 * @example
 * const transcripts = await findTranscripts(await findAudioFiles(['shows']));
 */
export async function findTranscripts(
  recordings: readonly string[],
  { folder, roots = [] }: TranscriptSearch = {},
): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  const namesakes = groupBy(recordings, stemOf);
  const flat = folder === undefined ? undefined : await indexOf(folder);
  for (const [home, own] of groupBy(recordings, dirname)) {
    const below = roots.map((root) => relative(root, home)).find((path) => !path.startsWith('..'));
    const mirrored = await indexOf(folder === undefined ? home : join(folder, below ?? ''));
    for (const recording of own) {
      // In a flat folder, a name that recordings share could be that of either.
      const isUnique = namesakes.get(stemOf(recording))!.length === 1;
      const paths = new Set([...mirrored(recording), ...((isUnique && flat?.(recording)) || [])]);
      // `show.two.srt` is not in a language, if there is a `show.two.mp3`.
      const isOwn = (path: string): boolean =>
        stemOf(path) === stemOf(recording) || !namesakes.has(stemOf(path));
      const path = await firstTranscript([...paths].filter(isOwn));
      if (path !== undefined) found.set(recording, path);
    }
  }
  // Folders that were named one by one are all mirrored by `folder` itself.
  for (const claimants of groupBy(found.keys(), (recording) => found.get(recording)).values()) {
    if (new Set(claimants.map(dirname)).size > 1) claimants.forEach((each) => found.delete(each));
  }
  return found;
}
