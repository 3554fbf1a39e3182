import { rmSync } from 'node:fs';
import { realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { WhospokeError } from '@whospoke/pipeline';
import { isAudioName } from '@whospoke/pipeline/corpus';
import { DEFAULT_DB } from './options.js';
import { STOP_SIGNALS, print, systemReason } from './terminal.js';

/** These may lead to a file that the shell has open, which must not be replaced. */
const STANDARD_OUTPUT = ['-', '/dev/stdout', '/dev/fd/1'];
const SQLITE_SUFFIXES = ['', '-wal', '-shm', '-journal'];

const refusal = (path: string, reason: string): WhospokeError =>
  new WhospokeError('invalid-argument', `Cannot write ${path}: ${reason}.`);

/** The same for every name of one file, links included. */
async function identityOf(path: string): Promise<string> {
  const stats = await stat(path, { bigint: true }).catch(() => undefined);
  return stats ? `${stats.dev}:${stats.ino}` : resolve(path);
}

/** Refuses, before any work, outputs that would replace an input or a store, or have no folder. */
export async function checkOutputs(
  outputs: readonly string[],
  inputs: readonly (string | undefined)[],
  db = DEFAULT_DB,
): Promise<void> {
  if (outputs.length === 0) return;
  const identify = async (paths: readonly string[]): Promise<Set<string>> =>
    new Set(await Promise.all(paths.map(identityOf)));
  const read = await identify(inputs.filter((path) => path !== undefined));
  const stores = await identify(
    [db, DEFAULT_DB].flatMap((path) => SQLITE_SUFFIXES.map((end) => path + end)),
  );
  for (const path of outputs.filter((output) => !STANDARD_OUTPUT.includes(output))) {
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
  }
}

/** Writes a whole file or nothing, so that a failure leaves an earlier file as it was. */
export async function replaceFile(
  path: string,
  data: string | AsyncIterable<Uint8Array>,
  mode?: number,
): Promise<void> {
  if (STANDARD_OUTPUT.includes(path)) {
    for await (const chunk of typeof data === 'string' ? [data] : data) await print(chunk);
    return;
  }
  const existing = await stat(path).catch(() => undefined);
  if (existing && !existing.isFile()) return writeFile(path, data); // A pipe or a device.
  const target = existing ? await realpath(path) : path;
  const draft = join(dirname(target), `.${crypto.randomUUID()}.part`);
  // A draft may hold voices, so not even a signal leaves one behind.
  const abandon = (signal: NodeJS.Signals): void => {
    rmSync(draft, { force: true });
    process.kill(process.pid, signal);
  };
  for (const signal of STOP_SIGNALS) process.once(signal, abandon);
  try {
    await writeFile(draft, data, { mode: mode ?? existing?.mode, flush: true });
    await rename(draft, target);
  } catch (error) {
    await rm(draft, { force: true });
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw refusal(path, systemReason(error));
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, abandon);
  }
}

/** Writes a result to a file or, without a path, to standard output. */
export async function writeOutput(path: string | undefined, text: string): Promise<void> {
  await (path === undefined ? print(text) : replaceFile(path, text));
}
