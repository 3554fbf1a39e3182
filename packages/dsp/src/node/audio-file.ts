import { readFileSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { extname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { openArray } from '../audio/bytes/open.js';
import { AUDIO_EXTENSIONS } from '../audio/containers/detect.js';
import { AudioError } from '../audio/errors.js';
import type { OpenBytes, SeekableBytes } from '../audio/source.js';

/** Reading this much in one blocking call takes less time than a trip to the thread pool. */
const SMALL_FILE_BYTES = 1024 * 1024;
const OPENING_BYTES = 4096;

function fileError(cause: unknown): AudioError {
  const { code } = cause as NodeJS.ErrnoException;
  if (code === 'ENOENT' || code === 'ENOTDIR') {
    return new AudioError('file-not-found', 'There is no such file.', { cause });
  }
  const reason = { EISDIR: 'it is a folder', EACCES: 'permission is denied' }[code ?? ''] ?? code;
  return new AudioError('file-unreadable', `The file cannot be read: ${reason}.`, { cause });
}

function fail(cause: unknown): never {
  throw fileError(cause);
}

async function openFile(location: string | URL): Promise<OpenBytes> {
  const path = typeof location === 'string' ? resolve(location) : fileURLToPath(location);
  const stats = statSync(location);
  const size = stats.isFile() ? stats.size : undefined;
  if (size !== undefined && size <= SMALL_FILE_BYTES) {
    return { ...openArray(readFileSync(location)), path };
  }
  const file = await open(location);
  return {
    size,
    path: size === undefined ? undefined : path,
    async read(position, length) {
      const bytes = new Uint8Array(length);
      const at = size === undefined ? null : position;
      const { bytesRead } = await file.read(bytes, 0, length, at).catch(fail);
      return bytesRead === length ? bytes : bytes.slice(0, bytesRead);
    },
    close: () => file.close(),
  };
}

/**
 * A file or named pipe as an audio source. It is opened when read, and anew each time.
 *
 * @example
 * const samples = await loadAudio(audioFile('interview.m4a'));
 */
export function audioFile(path: string | URL): SeekableBytes {
  return { open: () => openFile(path).catch(fail) };
}

/**
 * Whether a search of folders should take a file. That goes by its ending, but for `.ts` and `.mts`,
 * which may be TypeScript. One that cannot be opened is taken, so that its reader reports why.
 *
 * @example
 * await isAudioFile('00001.MTS'); // true for a camcorder's file
 * await isAudioFile('index.mts'); // false
 */
export async function isAudioFile(path: string): Promise<boolean> {
  const extension = extname(path).toLowerCase();
  if (extension !== '.ts' && extension !== '.mts') return AUDIO_EXTENSIONS.includes(extension);
  let file;
  try {
    file = await open(path);
    const { buffer, bytesRead } = await file.read(new Uint8Array(OPENING_BYTES));
    // Source code has no zero bytes, unless it is UTF-16, which starts with a byte order mark.
    return buffer.subarray(0, bytesRead).includes(0) && buffer[0] + buffer[1] !== 0xff + 0xfe;
  } catch {
    return true;
  } finally {
    await file?.close();
  }
}
