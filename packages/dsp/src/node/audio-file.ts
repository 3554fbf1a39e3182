import { readFileSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { openArray } from '../audio/bytes/open.js';
import { AudioError } from '../audio/errors.js';
import type { OpenBytes, SeekableBytes } from '../audio/source.js';

/** Reading this much in one blocking call takes less time than a trip to the thread pool. */
const SMALL_FILE_BYTES = 1024 * 1024;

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

async function openFile(path: string | URL): Promise<OpenBytes> {
  const stats = statSync(path);
  const size = stats.isFile() ? stats.size : undefined;
  if (size !== undefined && size <= SMALL_FILE_BYTES) return openArray(readFileSync(path));
  const file = await open(path);
  return {
    size,
    async read(position, length) {
      const bytes = new Uint8Array(length);
      const at = size === undefined ? null : position;
      const { bytesRead } = await file.read(bytes, 0, length, at).catch(fail);
      return bytesRead === length ? bytes : bytes.slice(0, bytesRead);
    },
    close: () => file.close(),
  };
}

/** A file or named pipe as an audio source. It is opened when read, and anew each time. */
export function audioFile(path: string | URL): SeekableBytes {
  return { open: () => openFile(path).catch(fail) };
}
