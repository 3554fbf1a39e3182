import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { WhospokeError } from '../errors.js';
import { checkEntryCount, LIST_LIMITS } from './limits.js';

/** A line of a list, for messages that point at it. Lines count from 1. */
export interface Place {
  readonly path: string;
  readonly line: number;
}

export function listError({ path, line }: Place, problem: string): WhospokeError {
  return new WhospokeError('invalid-list', `${path}, line ${line}: ${problem}`);
}

/** Quotes a value for a message, cut short so that the message stays one readable line. */
export function quoted(value: string): string {
  return JSON.stringify(value.length > 80 ? `${value.slice(0, 80)}…` : value);
}

function checkSize(bytes: number, path: string): void {
  if (bytes <= LIST_LIMITS.bytes) return;
  const limit = `${LIST_LIMITS.bytes / 2 ** 20} MB`;
  throw new WhospokeError('limit-exceeded', `${path} is over the ${limit} limit for a list`);
}

async function readBytes(path: string): Promise<Uint8Array> {
  checkSize((await stat(path)).size, path);
  // A pipe has no size in advance, so reading also stops one byte past the limit.
  const bytes = await buffer(createReadStream(path, { end: LIST_LIMITS.bytes }));
  checkSize(bytes.length, path);
  return bytes;
}

/** A text file in UTF-8, or in UTF-16 with a byte order mark. Every line ending becomes `\n`. */
export async function readText(path: string): Promise<string> {
  const { legacyHookDecode } = await import('@exodus/bytes/encoding-lite.js');
  const text = legacyHookDecode(await readBytes(path), 'utf-8').replace(/\r\n?/g, '\n');
  const unreadable = text.search(/[\0\uFFFD]/);
  if (unreadable < 0) return text;
  throw listError(
    { path, line: text.slice(0, unreadable).split('\n').length },
    'this is not UTF-8 text; save the list as UTF-8 (in Excel, "CSV UTF-8")',
  );
}

export interface Line extends Place {
  readonly text: string;
  readonly fields: readonly string[];
}

/** The lines of a file whose fields are parted by white space, less blank lines and comments. */
export async function readLines(path: string): Promise<Line[]> {
  const lines: Line[] = [];
  let line = 0;
  for (const [raw] of (await readText(path)).matchAll(/^.*$/gm)) {
    const text = raw.trim();
    line++;
    if (text === '' || text.startsWith('#')) continue;
    checkEntryCount(lines.push({ path, line, text, fields: text.split(/\s+/) }), path);
  }
  return lines;
}
