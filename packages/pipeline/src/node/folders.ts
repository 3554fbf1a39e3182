import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';

/** Makes a folder and those above it. On Windows, `mkdir` alone fails on a drive's root. */
export async function makeFolder(path: string): Promise<void> {
  if (!existsSync(path)) await mkdir(path, { recursive: true });
}
