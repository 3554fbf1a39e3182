// From a path as a list has it to the file on this disk.
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, win32 } from 'node:path';
import { groupBy } from '../core/group-by.js';

/** Where a path in a list points: from `folder` unless it is absolute, with either kind of slash. */
export function listedPath(folder: string, written: string): string {
  const path = written.replaceAll('\\', '/');
  return win32.isAbsolute(path) ? path : join(folder, path);
}

/** The same for names that Windows or macOS takes for one. */
export const folded = (name: string): string => name.normalize().toLowerCase();

/** Finds the files of a list that was written where letter case and normal form do not matter. */
export class DiskSpelling {
  private readonly listings = new Map<string, Map<string, string[]>>();

  /** The path itself, unless it does not exist and exactly one other spelling of it does. */
  of(path: string): string {
    if (existsSync(path) || dirname(path) === path) return path;
    const folder = this.of(dirname(path));
    const names = this.namesIn(folder).get(folded(basename(path)));
    return names?.length === 1 ? join(folder, names[0]) : path;
  }

  private namesIn(folder: string): Map<string, string[]> {
    if (!this.listings.has(folder)) {
      try {
        this.listings.set(folder, groupBy(readdirSync(folder), folded));
      } catch {
        this.listings.set(folder, new Map()); // Opening the file will report why.
      }
    }
    return this.listings.get(folder)!;
  }
}
