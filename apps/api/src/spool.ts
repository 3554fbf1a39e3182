import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { open, type FileHandle } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HttpError } from './problems.js';

/** A request up to this size never touches the disk. */
const IN_MEMORY_BYTES = 1_000_000;

/** The name of a file, with the id of its process. */
const SPOOLED = /^whospoke-upload-(\d+)-[\da-f-]{36}$/;

/** On Linux, threads and ffmpeg can open a file here after it has lost its name. */
const DESCRIPTORS = `/proc/${process.pid}/fd`;
const hasDescriptors = process.platform === 'linux' && existsSync(DESCRIPTORS);

/**
 * Holds one request's files until a thread is free: in memory if small, else in private files.
 * Where it can, it unlinks those at once, so that they die with the process.
 */
export class Spool {
  private readonly files: { handle: FileHandle; name: string }[] = [];
  private size = 0;

  /** `content` is the bytes, or a path that holds them until `discard`. */
  async keep(
    chunks: AsyncIterable<Buffer>,
  ): Promise<{ content: Uint8Array | string; bytes: number }> {
    let bytes = 0;
    const held: Buffer[] = [];
    let file: { handle: FileHandle; path: string } | undefined;
    for await (const chunk of chunks) {
      held.push(chunk);
      bytes += chunk.length;
      this.size += chunk.length;
      if (this.size <= IN_MEMORY_BYTES) continue;
      file ??= await this.newFile().catch(explainFullDisk);
      for (const part of held.splice(0)) await file.handle.appendFile(part).catch(explainFullDisk);
    }
    return { content: file?.path ?? Buffer.concat(held), bytes };
  }

  async discard(): Promise<void> {
    for (const { handle, name } of this.files.splice(0)) {
      await handle.close();
      rmSync(name, { force: true });
    }
  }

  private async newFile(): Promise<{ handle: FileHandle; path: string }> {
    const name = join(tmpdir(), `whospoke-upload-${process.pid}-${randomUUID()}`);
    const handle = await open(name, 'ax', 0o600);
    this.files.push({ handle, name });
    if (hasDescriptors) rmSync(name, { force: true });
    return { handle, path: hasDescriptors ? `${DESCRIPTORS}/${handle.fd}` : name };
  }
}

function explainFullDisk(error: NodeJS.ErrnoException): never {
  if (!['ENOSPC', 'EDQUOT', 'EFBIG'].includes(error.code ?? '')) throw error;
  throw new HttpError(507, 'temporary-storage-full', 'The server has no room for this upload.', {
    hint: "Make room in the server's TMPDIR.",
  });
}

/** Erases the files of servers that have ended, counting this one. Call it at start and at exit. */
export function clearSpools(): void {
  // A folder may be closed to listing, and a file may be another user's.
  ignoringErrors(() => {
    for (const name of readdirSync(tmpdir())) {
      const pid = Number(SPOOLED.exec(name)?.[1]);
      const isLeft = pid === process.pid || (pid > 0 && !isRunning(pid));
      if (isLeft) ignoringErrors(() => rmSync(join(tmpdir(), name)));
    }
  });
}

function ignoringErrors(work: () => void): void {
  try {
    work();
  } catch {
    // Clearing up is no reason to refuse service.
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}
