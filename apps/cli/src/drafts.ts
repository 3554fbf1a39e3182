// An output is written under a hidden name and then renamed. That draft may hold voices, so it
// must not outlive the process, however that ends.
import { spawn } from 'node:child_process';
import { rmSync } from 'node:fs';
import { readdir, rm, stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { STOP_SIGNALS } from './terminal.js';

const DRAFT_NAME = /^\.whospoke-(\w*)-(\d+)-[\da-f-]{36}\.part$/;
/** Another machine's processes cannot be asked, so its drafts go when they have lain this long. */
const ABANDONED_MS = 10 * 60_000;
/** Its input closes when this process dies, of SIGKILL too. */
const JANITOR =
  'process.stdin.resume().on("close", () => fs.rmSync(process.argv[1], { force: true }))';

const host = (): string => hostname().replace(/\W/g, '').slice(0, 64);

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Deletes the drafts that a power cut left in a folder. Call it before making any. */
export async function clearDrafts(folder: string): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    const [, machine, pid] = DRAFT_NAME.exec(name) ?? [];
    if (pid === undefined) continue;
    const path = join(folder, name);
    try {
      const isDead = machine === host() && (Number(pid) === process.pid || !isRunning(Number(pid)));
      if (isDead || Date.now() - (await stat(path)).mtimeMs > ABANDONED_MS) await rm(path);
    } catch {
      // It is another user's, or another run cleared it first.
    }
  }
}

/** Lends `use` a path in the folder, and deletes what is left there. `isSlow` guards it against a kill too. */
export async function withDraft(
  folder: string,
  isSlow: boolean,
  use: (draft: string) => Promise<void>,
): Promise<void> {
  const draft = join(folder, `.whospoke-${host()}-${process.pid}-${crypto.randomUUID()}.part`);
  const abandon = (signal: NodeJS.Signals): void => {
    rmSync(draft, { force: true });
    process.kill(process.pid, signal);
  };
  for (const signal of STOP_SIGNALS) process.once(signal, abandon);
  const janitor = isSlow
    ? spawn(process.execPath, ['-e', JANITOR, '--', draft], {
        detached: true,
        windowsHide: true,
        stdio: ['pipe', 'ignore', 'ignore'],
      }).on('error', () => {}) // Then the next run clears the draft.
    : undefined;
  try {
    await use(draft);
  } finally {
    janitor?.kill('SIGKILL');
    for (const signal of STOP_SIGNALS) process.off(signal, abandon);
    await rm(draft, { force: true });
  }
}
