import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { open, type FileHandle } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A request up to this size never touches the disk. */
const IN_MEMORY_BYTES = 1_000_000;

/** Holds one request's files until a thread is free: in memory if small, else in private files. */
export class Spool {
  private readonly paths: string[] = [];
  private size = 0;

  /** Resolves to the bytes, or to the path of their file. */
  async keep(chunks: AsyncIterable<Buffer>): Promise<Uint8Array | string> {
    const held: Buffer[] = [];
    let path: string | undefined;
    let file: FileHandle | undefined;
    try {
      for await (const chunk of chunks) {
        held.push(chunk);
        this.size += chunk.length;
        if (this.size <= IN_MEMORY_BYTES) continue;
        path ??= this.newPath();
        file ??= await open(path, 'ax', 0o600);
        for (const part of held.splice(0)) await file.appendFile(part);
      }
    } finally {
      await file?.close();
    }
    return path ?? Buffer.concat(held);
  }

  /** Synchronous, so that a process can do it as it exits. */
  discard(): void {
    for (const path of this.paths) rmSync(path, { force: true });
  }

  private newPath(): string {
    const path = join(tmpdir(), `whospoke-upload-${randomUUID()}`);
    this.paths.push(path);
    return path;
  }
}
