import { ascii, bigEndian } from '../bytes/fields.js';
import type { ByteReader } from '../bytes/reader.js';
import { damaged } from '../errors.js';
import { AUDIO_LIMITS } from '../limits.js';
import type { Reading } from './container.js';

const MAX_HEADER_BYTES = 16;
const ESSENTIAL = ['moov', 'moof', 'mdat'];

interface Box {
  readonly type: string;
  /** With the header. `Infinity` for a box that runs to the end of the file. */
  readonly length: number;
}

function parseBox(bytes: Uint8Array, offset: number): Box | undefined {
  const type = ascii(bytes, offset + 4, 4);
  const size = bigEndian(bytes, offset, 4);
  const length = size === 1 ? bigEndian(bytes, offset + 8, 8) : size === 0 ? Infinity : size;
  return /^[ -~]{4}$/.test(type) && length >= 8 ? { type, length } : undefined;
}

/** The bodies of the boxes that a path of types leads to. */
export function boxesAt(bytes: Uint8Array, type: string, ...rest: string[]): Uint8Array[] {
  const bodies: Uint8Array[] = [];
  for (let at = 0, box; (box = parseBox(bytes, at)); at += box.length) {
    const headerBytes = bigEndian(bytes, at, 4) === 1 ? MAX_HEADER_BYTES : 8;
    if (box.type === type) bodies.push(bytes.subarray(at + headerBytes, at + box.length));
  }
  const [next, ...deeper] = rest;
  return next ? bodies.flatMap((body) => boxesAt(body, next, ...deeper)) : bodies;
}

/**
 * The outermost boxes, which the caller must consume. They show whether the file is whole, which
 * the demuxer does not: it stops at a cut without a word.
 */
async function* outerBoxes(reader: ByteReader, reading: Reading): AsyncGenerator<Box> {
  let isFragmented = false;
  let owesMedia = false;
  while (!(await reader.atEnd())) {
    const { position } = reader;
    const box = parseBox(await reader.fill(MAX_HEADER_BYTES), 0);
    if (box) yield box;
    if (!box || (box.length < Infinity && reader.position < position + box.length)) {
      // Phones append data of their own to a finished file.
      const isLitter = !isFragmented && !ESSENTIAL.includes(box?.type ?? '');
      if (!isLitter) reading.reportDamage(`the MP4 box at byte ${position} is incomplete`);
      return;
    }
    if (box.type === 'mdat' && isFragmented && !owesMedia) {
      reading.reportDamage('a fragment is lost');
    }
    if (ESSENTIAL.includes(box.type)) owesMedia = box.type === 'moof';
    isFragmented ||= owesMedia;
  }
  if (owesMedia) reading.reportDamage('its last fragment has no audio');
}

/** The index (`moov`) of a pipe, not consumed, if it comes before the media. */
export async function peekIndex(reader: ByteReader): Promise<Uint8Array | undefined> {
  for (let offset = 0; ;) {
    const box = parseBox(await reader.fill(offset + MAX_HEADER_BYTES), offset);
    if (!box || box.type === 'mdat' || offset + box.length > AUDIO_LIMITS.elementBytes) return;
    const end = offset + box.length;
    if (box.type === 'moov') return (await reader.fill(end)).subarray(offset, end);
    offset = end;
  }
}

/** Checks that a seekable file is whole, and returns its index. */
export async function scanFile(reader: ByteReader, reading: Reading): Promise<Uint8Array> {
  let index: Uint8Array | undefined;
  for await (const { type, length } of outerBoxes(reader, reading)) {
    if (type === 'moov') index = await reader.read(length);
    else await reader.skip(length);
  }
  if (!index) throw damaged('its index is missing, as when a recorder is interrupted');
  return index;
}

/** The bytes of a pipe, checked as they pass. */
export async function* scanPipe(reader: ByteReader, reading: Reading): AsyncGenerator<Uint8Array> {
  for await (const { length } of outerBoxes(reader, reading)) yield* reader.chunks(length);
}
