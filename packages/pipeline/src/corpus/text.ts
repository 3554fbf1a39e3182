import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { WhospokeError } from '../core/errors.js';
import { linesOf, type Line } from '../text/lines.js';
import type { SearchOptions } from './audio-files.js';
import { checkLimit, LIST_LIMITS } from './limits.js';

export interface TextOptions {
  /** Such as `windows-1252` or `shift_jis`. UTF-8 by default. A byte order mark outranks it. */
  readonly textEncoding?: string;
}

export type ListOptions = TextOptions & SearchOptions;

async function readBytes(path: string, maxBytes: number): Promise<Uint8Array> {
  const stats = await stat(path);
  if (stats.isDirectory()) {
    throw new WhospokeError('invalid-list', `${path} is a folder, not a text file.`);
  }
  checkLimit('bytes', stats.size, path, maxBytes);
  // A pipe has no size in advance, so reading also stops one byte past the limit.
  const bytes = await buffer(createReadStream(path, { end: maxBytes }));
  checkLimit('bytes', bytes.length, path, maxBytes);
  return bytes;
}

/** The text of a file of at most `maxBytes`. */
export async function decodeFile(
  path: string,
  maxBytes: number,
  options: TextOptions,
): Promise<string> {
  return decodeText(await readBytes(path, maxBytes), path, options);
}

/**
 * The text in a file's bytes. Messages call it `source`.
 *
 * @example
 * parseTranscript(await decodeText(upload, 'show.srt'), 'show.srt');
 */
export async function decodeText(
  bytes: Uint8Array,
  source: string,
  { textEncoding = 'utf-8' }: TextOptions = {},
): Promise<string> {
  // Node 20's own decoder takes windows-1252 for Latin-1.
  const { TextDecoder, getBOMEncoding, labelToName } = await import('@exodus/bytes/encoding.js');
  const encoding = labelToName(getBOMEncoding(bytes) ?? textEncoding);
  if (!encoding) {
    throw new WhospokeError('invalid-argument', `There is no text encoding "${textEncoding}".`);
  }
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    if (!text.includes('\0')) return text;
  } catch {
    // Bytes that do not decode get the same advice as a file that is not text.
  }
  throw new WhospokeError(
    'invalid-list',
    `${source} is not ${encoding} text. Save it as UTF-8 (in Excel, "CSV UTF-8"), or name its encoding, as in --text-encoding windows-1252.`,
  );
}

/**
 * A text file within the limits of a list. Every line ending becomes `\n`.
 *
 * @example
 * parseUem(await readText('all.uem', { textEncoding: 'windows-1252' }));
 */
export async function readText(path: string, options: TextOptions = {}): Promise<string> {
  const text = await decodeFile(path, LIST_LIMITS.bytes, options);
  const lines = text.split(/\r\n?|\n/, LIST_LIMITS.entries + 1);
  checkLimit('entries', lines.length, path);
  for (const line of lines) checkLimit('charactersPerLine', line.length, path);
  return lines.join('\n');
}

export async function readLines(path: string, options: TextOptions): Promise<Iterable<Line>> {
  return linesOf(await readText(path, options), path);
}
