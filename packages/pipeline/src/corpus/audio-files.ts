import type { Stats } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { extname, join, sep } from 'node:path';
import { AUDIO_EXTENSIONS } from '@whospoke/dsp';
import { isAudioFile } from '@whospoke/dsp/node';
import { WhospokeError } from '../core/errors.js';
import { checkLimit } from './limits.js';

export interface SearchOptions {
  /** Hears of what was passed over and may hold speech, such as a folder that cannot be read. */
  readonly onWarning?: (message: string) => void;
}

/** Hidden files, and the folders that archivers, desktops and file servers leave behind. */
const LITTER = /^(\..*|__MACOSX|\$RECYCLE\.BIN|System Volume Information|@eaDir|lost\+found)$/is;

/**
 * Whether a folder search would take the file, going by its extension.
 *
 * @example
 * isAudioName('memo.M4A'); // true
 */
export const isAudioName = (name: string): boolean =>
  AUDIO_EXTENSIONS.includes(extname(name).toLowerCase());

/** Undefined for a path that leads nowhere. Whoever opens that path reports why. */
export const statOf = (path: string): Promise<Stats | undefined> =>
  stat(path).catch(() => undefined);

const isWithin = (path: string, folder: string): boolean =>
  join(path, sep).startsWith(join(folder, sep));

/** The audio files at any depth, relative to `root`, with `2.wav` before `10.wav`. */
export async function searchFolder(root: string, { onWarning }: SearchOptions): Promise<string[]> {
  const files: string[] = [];
  const searched = new Set<string>();
  const links: string[] = [];

  async function search(folder: string, realFolder: string): Promise<void> {
    if (searched.has(realFolder)) return;
    searched.add(realFolder);
    const items = await readdir(join(root, folder), { withFileTypes: true }).catch((error) => {
      if (folder === '') throw error;
      onWarning?.(
        `Skipped the folder ${join(root, folder)}, which cannot be read (${error.code}).`,
      );
      return [];
    });
    for (const item of items.filter(({ name }) => !LITTER.test(name))) {
      const path = join(folder, item.name);
      const target = item.isSymbolicLink() ? await statOf(join(root, path)) : item;
      if (item.isDirectory()) await search(path, join(realFolder, item.name));
      else if (target?.isDirectory()) links.push(path);
      else if (isAudioName(path) && (target?.isFile() ?? true)) {
        if (target && !(await isAudioFile(join(root, path)))) continue;
        checkLimit('entries', files.push(path), root);
      } else if (!target) onWarning?.(`Skipped ${join(root, path)}, a link that leads nowhere.`);
    }
  }

  await search('', await realpath(root));
  // Links go last, so that a folder with two names is found once, under its own.
  for (const link of links) {
    const [target, parent] = await Promise.all(
      [link, join(link, '..')].map((path) => realpath(join(root, path))),
    );
    if (!isWithin(parent, target)) await search(link, target);
  }
  return files.sort(new Intl.Collator('en', { numeric: true }).compare);
}

export const noAudioIn = (folder: string): WhospokeError =>
  new WhospokeError('file-not-found', `Found no audio files in ${folder}.`);

/**
 * The paths in the order given, with each folder replaced by the audio files under it. A path that
 * is not a folder is kept whatever its name, and whether or not it exists.
 *
 * @example
 * const files = await findAudioFiles(['voicemail', 'clip.wav']);
 */
export async function findAudioFiles(
  paths: readonly string[],
  options: SearchOptions = {},
): Promise<string[]> {
  const isFolder = await Promise.all(
    paths.map(async (path) => (await statOf(path))?.isDirectory()),
  );
  const found: string[][] = [];
  for (const [index, path] of paths.entries()) {
    const names = isFolder[index] ? await searchFolder(path, options) : undefined;
    found.push(names?.map((name) => join(path, name)) ?? [path]);
  }
  const files = found.flat();
  if (files.length === 0) throw noAudioIn(paths.join(', '));
  for (const [index, path] of paths.entries()) {
    if (found[index].length === 0) options.onWarning?.(noAudioIn(path).message);
  }
  return files;
}
