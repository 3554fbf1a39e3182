import { existsSync, mkdirSync } from 'node:fs';

/**
 * Makes a folder and those above it. On Windows, `mkdir` alone fails on a drive's root.
 *
 * @internal
 */
export function makeFolder(path: string): void {
  if (!existsSync(path)) mkdirSync(path, { recursive: true });
}
