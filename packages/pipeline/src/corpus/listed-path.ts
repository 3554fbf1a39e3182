import { join, win32 } from 'node:path';

/** Where a path in a list points: from `folder` unless it is absolute, with either kind of slash. */
export function listedPath(folder: string, written: string): string {
  const path = written.replaceAll('\\', '/');
  return win32.isAbsolute(path) ? path : join(folder, path);
}
