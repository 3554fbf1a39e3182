import { createReadStream, fstatSync } from 'node:fs';
import { readFile, realpath, rename, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { WhospokeError } from '@whospoke/pipeline';
import { isAudioName } from '@whospoke/pipeline/corpus';
import { clearDrafts, withDraft } from './drafts.js';
import { DEFAULT_DB } from './options.js';
import { formatByName } from './output-format.js';
import { print, systemReason } from './terminal.js';

/** These may lead to a file that the shell has open, which must not be replaced. */
const STANDARD_OUTPUT = ['-', '/dev/stdout', '/dev/fd/1'];
const SQLITE_SUFFIXES = ['', '-wal', '-shm', '-journal'];
const SQLITE_SIGNATURE = 'SQLite format 3\0';
const EXPORT_SIGNATURE = 'whospoke voices\n';
/** What a folder that is an input may be read through. */
const KALDI_FILES = ['wav.scp', 'utt2spk', 'segments'];

const refusal = (path: string, reason: string): WhospokeError =>
  new WhospokeError('invalid-argument', `Cannot write ${path}: ${reason}.`);

/** The same for every name of one file, links included. */
async function identityOf(path: string): Promise<string> {
  const stats = await stat(path, { bigint: true }).catch(() => undefined);
  return stats ? `${stats.dev}:${stats.ino}` : resolve(path);
}

async function startsWith(path: string, signature: string): Promise<boolean> {
  // Reading a pipe would wait for its writer.
  if (!(await stat(path).catch(() => undefined))?.isFile()) return false;
  const start = createReadStream(path, { end: signature.length - 1 });
  return (await text(start).catch(() => '')) === signature;
}

/** Refuses what holds voices: any SQLite file and its journals, and an export unless it is renewed. */
async function checkHoldsNoVoices(path: string, isExport: boolean): Promise<void> {
  const target = await realpath(path).catch(() => path);
  for (const file of new Set([target, target.replace(/-(wal|shm|journal)$/i, '')])) {
    if (await startsWith(file, SQLITE_SIGNATURE)) {
      throw refusal(path, `it is ${file === target ? '' : 'part of '}a store or another database`);
    }
  }
  if (await startsWith(target, EXPORT_SIGNATURE)) {
    if (!isExport) throw refusal(path, 'it is an export of voices');
  } else if (/\.(db|sqlite3?)$/i.test(target)) {
    // A damaged store has lost its signature, and may still be rescued.
    const isTaken = await stat(target).then(Boolean, () => false);
    if (isTaken || !isExport) throw refusal(path, 'that is the name of a store');
  }
}

async function checkPaths(
  outputs: readonly string[],
  inputs: readonly string[],
  db: string,
  isExport: boolean,
): Promise<void> {
  const paths = outputs.filter((output) => !STANDARD_OUTPUT.includes(output));
  if (paths.length === 0) return;
  const identify = async (paths: readonly string[]): Promise<Set<string>> =>
    new Set(await Promise.all(paths.map(identityOf)));
  const lists = inputs.filter((path) => !isAudioName(path));
  const read = await identify([
    ...inputs,
    ...lists.flatMap((path) =>
      KALDI_FILES.flatMap((name) => [
        join(path, name),
        ...(path.endsWith('wav.scp') ? [join(dirname(path), name)] : []),
      ]),
    ),
  ]);
  const stores = await identify(
    [db, DEFAULT_DB].flatMap((path) => SQLITE_SUFFIXES.map((end) => path + end)),
  );
  for (const path of paths) {
    const identity = await identityOf(path);
    if (stores.has(identity)) throw refusal(path, 'it is the store of voices');
    if (read.has(identity)) throw refusal(path, 'it is one of the inputs');
    // `-o *.wav` would otherwise destroy the first recording.
    if (isAudioName(path)) throw refusal(path, 'that is the name of an audio file');
    const [file, folder] = await Promise.allSettled([stat(path), stat(dirname(path))]);
    if (folder.status === 'rejected') throw refusal(path, 'its folder does not exist');
    if (file.status === 'fulfilled' && file.value.isDirectory()) {
      throw refusal(path, 'it is a folder');
    }
    await checkHoldsNoVoices(path, isExport);
  }
  const targets = await Promise.all(paths.map((path) => realpath(path).catch(() => path)));
  for (const folder of new Set(targets.map(dirname))) await clearDrafts(folder);
}

/** Refuses, before any work, outputs that would replace an input or a store, or have no folder. */
export function checkOutputs(
  outputs: readonly string[],
  inputs: readonly (string | undefined)[],
  db: string = DEFAULT_DB,
): Promise<void> {
  return checkPaths(
    outputs,
    inputs.filter((path) => path !== undefined),
    db,
    false,
  );
}

/** As `checkOutputs`, for the one output that may replace an earlier export. */
export async function checkExportPath(path: string, db: string): Promise<void> {
  await checkPaths([path], [], db, true);
  formatByName(path, []);
}

/** Writes a whole file or nothing, so that a failure leaves an earlier file as it was. */
export async function replaceFile(
  path: string,
  data: string | AsyncIterable<Uint8Array>,
  mode?: number,
): Promise<void> {
  const isStream = typeof data !== 'string';
  if (STANDARD_OUTPUT.includes(path)) {
    for await (const chunk of isStream ? data : [data]) await print(chunk);
    return;
  }
  const existing = await stat(path).catch(() => undefined);
  if (existing && !existing.isFile()) return writeFile(path, data); // A pipe or a device.
  const target = existing ? await realpath(path) : path;
  try {
    await withDraft(dirname(target), isStream, async (draft) => {
      await writeFile(draft, data, { mode: mode ?? existing?.mode, flush: true });
      // A store may have appeared there during the work.
      await checkHoldsNoVoices(path, isStream);
      await rename(draft, target);
    });
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw refusal(path, systemReason(error));
  }
}

/** Writes under a name that the user did not type, where other content may be their own work. */
export async function writeDerivedFile(
  path: string,
  content: string,
  force = false,
): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  if (!force && existing?.isFile() && existing.size > 0) {
    const bytes = Buffer.from(content);
    if (existing.size === bytes.length && bytes.equals(await readFile(path))) return;
    throw refusal(path, 'it exists, with other content. To replace it, add --force');
  }
  await replaceFile(path, content);
}

/** Whether a result will be the start of a file: by its path, or by the shell's `>`. */
export function startsFile(path: string | undefined): boolean {
  if (path !== undefined && !STANDARD_OUTPUT.includes(path)) return true;
  const stats = fstatSync(process.stdout.fd);
  return stats.isFile() && stats.size === 0;
}

/** Writes a result to a file or, without a path, to standard output. */
export async function writeOutput(path: string | undefined, text: string): Promise<void> {
  await (path === undefined ? print(text) : replaceFile(path, text));
}
