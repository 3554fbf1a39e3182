import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, existsSync, readFileSync, statSync } from 'node:fs';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import envPaths from 'env-paths';

/** A lock whose holder has not renewed it for this long was left by a process that died. */
const STALE_LOCK_MS = 8000;
const LOCK_POLL_MS = 100;

/** The user's folder for what can be fetched or derived again. */
export function cacheFolder(): string {
  return resolve(process.env.WHOSPOKE_CACHE || envPaths('whospoke', { suffix: '' }).cache);
}

export const sha256 = (data: string | Uint8Array): string =>
  createHash('sha256').update(data).digest('hex');

/** A small fact that later processes can look up. To lose one costs only time. */
export class Memo<Value> {
  readonly path: string;

  constructor(...key: readonly unknown[]) {
    this.path = join(cacheFolder(), 'memos', `${sha256(JSON.stringify(key)).slice(0, 32)}.json`);
  }

  read(): Value | undefined {
    try {
      const { value, expires } = JSON.parse(readFileSync(this.path, 'utf8'));
      return expires && expires < Date.now() ? undefined : value;
    } catch {
      return undefined;
    }
  }

  async write(value: Value, lifetimeMs?: number): Promise<void> {
    const text = JSON.stringify({ value, expires: lifetimeMs && Date.now() + lifetimeMs });
    await writeAtomically(this.path, text).catch(() => {});
  }
}

/** A file's SHA-256, or nothing if there is no file. It is read again only when it has changed. */
export async function hashOfFile(path: string): Promise<string | undefined> {
  if (!existsSync(path)) return undefined;
  const stats = statSync(path);
  const stamp = [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join();
  const memo = new Memo<{ stamp: string; hash: string }>('hash', path);
  const known = memo.read();
  if (known?.stamp === stamp) return known.hash;
  const digest = createHash('sha256');
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) {
    digest.update(chunk);
  }
  const hash = digest.digest('hex');
  await memo.write({ stamp, hash });
  return hash;
}

/** Readers see the old file or the whole new one, even if this process is killed. */
export async function writeAtomically(path: string, data: string | Uint8Array): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const part = `${path}.${randomUUID()}.part`;
  try {
    await writeFile(part, data);
    await rename(part, path);
  } finally {
    await rm(part, { force: true });
  }
}

/**
 * Runs `make` while no other process makes the file at `path`, after clearing what a killed one left.
 *
 * @throws at once if the file's folder cannot be written.
 */
export async function exclusively<Result>(
  path: string,
  make: () => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  const folder = dirname(path);
  await mkdir(folder, { recursive: true });
  const { lock } = (await import('proper-lockfile')).default;
  // Writes are atomic, so a lock that is lost means only that work is done twice.
  const options = { realpath: false, stale: STALE_LOCK_MS, update: 1000, onCompromised() {} };
  let unlock: (() => Promise<void>) | undefined;
  while (!unlock) {
    unlock = await lock(path, options).catch(async (error: NodeJS.ErrnoException) => {
      if (error.code !== 'ELOCKED') throw error;
      return sleep(LOCK_POLL_MS, undefined, { signal });
    });
  }
  try {
    for (const name of await readdir(folder)) {
      const isLeftOver = name.startsWith(`${basename(path)}.`) && name.endsWith('.part');
      if (isLeftOver) await rm(join(folder, name), { force: true });
    }
    return await make();
  } finally {
    await unlock().catch(() => {});
  }
}
