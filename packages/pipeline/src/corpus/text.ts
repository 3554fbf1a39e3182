import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { WhospokeError } from '../core/errors.js';
import { checkLimit, LIST_LIMITS } from './limits.js';

/** A line of a list, for messages that point at it. Lines count from 1. */
export interface Place {
  readonly path: string;
  readonly line: number;
}

export function listError({ path, line }: Place, problem: string): WhospokeError {
  return new WhospokeError('invalid-list', `${path}, line ${line}: ${problem}.`);
}

/** Quotes a value for a message, cut short so that the message stays one readable line. */
export function quoted(value: string): string {
  return JSON.stringify(value.length > 80 ? `${value.slice(0, 80)}…` : value);
}

async function readBytes(path: string): Promise<Uint8Array> {
  const stats = await stat(path);
  if (stats.isDirectory()) {
    throw new WhospokeError('invalid-list', `${path} is a folder, not a list.`);
  }
  checkLimit('bytes', stats.size, path);
  // A pipe has no size in advance, so reading also stops one byte past the limit.
  const bytes = await buffer(createReadStream(path, { end: LIST_LIMITS.bytes }));
  checkLimit('bytes', bytes.length, path);
  return bytes;
}

/** The lines of a file in UTF-8, or in UTF-16 with a byte order mark. */
async function readAllLines(path: string): Promise<string[]> {
  const { legacyHookDecode } = await import('@exodus/bytes/encoding-lite.js');
  const text = legacyHookDecode(await readBytes(path), 'utf-8');
  const lines = text.split(/\r\n?|\n/, LIST_LIMITS.entries + 1);
  checkLimit('entries', lines.length, path);
  for (const [index, line] of lines.entries()) {
    checkLimit('charactersPerLine', line.length, path);
    if (/[\0\uFFFD]/.test(line)) {
      const problem = 'this is not UTF-8 text; save the list as UTF-8 (in Excel, "CSV UTF-8")';
      throw listError({ path, line: index + 1 }, problem);
    }
  }
  return lines;
}

/** A text file within the limits of a list. Every line ending becomes `\n`. */
export async function readText(path: string): Promise<string> {
  return (await readAllLines(path)).join('\n');
}

export interface Line extends Place {
  readonly text: string;
  readonly fields: readonly string[];
}

/** The lines of a file whose fields are parted by white space, less blank lines and comments. */
export async function readLines(path: string): Promise<Line[]> {
  return (await readAllLines(path))
    .map((line) => line.trim())
    .map((text, index) => ({ path, line: index + 1, text, fields: text.split(/\s+/) }))
    .filter(({ text }) => text !== '' && !text.startsWith('#'));
}
