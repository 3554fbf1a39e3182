import { ascii, bigEndian, viewOf } from '../bytes/fields.js';
import type { ByteReader } from '../bytes/reader.js';
import { damaged } from '../errors.js';
import { AUDIO_LIMITS, limitExceeded } from '../limits.js';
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
function boxesAt(bytes: Uint8Array, type: string, ...rest: string[]): Uint8Array[] {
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

const EMPTY_EDIT = -1;
/** The rate 1, in 16.16 fixed point. */
const NORMAL_RATE = 0x10000;

/** A stretch of a track that is played. All times are in seconds. */
export interface Edit {
  /** Where it plays, on the player's clock. */
  readonly start: number;
  /** Where it lies among mediabunny's timestamps, which put the first edit where it plays. */
  readonly from: number;
  readonly seconds: number;
  readonly rate: number;
}

const UNEDITED: readonly Edit[] = [{ start: 0, from: 0, seconds: Infinity, rate: 1 }];

/** What follows the version and two dates: a timescale in `mvhd` and `mdhd`, an id in `tkhd`. */
function fieldAfterDates([header]: Uint8Array[]): number {
  const value = header && bigEndian(header, header[0] === 1 ? 20 : 12, 4);
  if (!(value >= 0)) throw damaged('its index is malformed');
  return value;
}

/** ISO/IEC 14496-12, section 8.6.6. Of an edit list, mediabunny reads only where it starts. */
function parseEdits(list: Uint8Array, movieScale: number, mediaScale: number): readonly Edit[] {
  const view = viewOf(list);
  const width = list[0] === 1 ? 8 : 4;
  const count = view.getUint32(4);
  if (count > AUDIO_LIMITS.edits) {
    throw limitExceeded(`The audio has more than ${AUDIO_LIMITS.edits} edits.`);
  }
  const edits: Edit[] = [];
  let start = 0;
  let shift: number | undefined;
  for (let i = 0, at = 8; i < count; i++, at += 2 * width + 4) {
    const seconds = bigEndian(list, at, width) / movieScale;
    const ticks = width === 8 ? Number(view.getBigInt64(at + width)) : view.getInt32(at + width);
    const rate = view.getInt32(at + 2 * width) / NORMAL_RATE;
    // At a rate of 0 a picture dwells, and sound is silent.
    if (ticks !== EMPTY_EDIT && rate > 0.01) {
      shift ??= start - ticks / mediaScale;
      // A writer of fragments cannot know how long its last edit is.
      const length = seconds === 0 && i === count - 1 ? Infinity : seconds;
      edits.push({ start, from: ticks / mediaScale + shift, seconds: length, rate });
    }
    start += seconds;
  }
  return edits.length > 0 ? edits : UNEDITED;
}

export interface TrackBox {
  readonly box: Uint8Array;
  readonly edits: readonly Edit[];
}

/** The audio tracks of an index, by their ids. */
export function parseTrackBoxes(index: Uint8Array): Map<number, TrackBox> {
  const tracks = new Map<number, TrackBox>();
  const movieHeader = boxesAt(index, 'moov', 'mvhd');
  for (const box of boxesAt(index, 'moov', 'trak')) {
    if (!boxesAt(box, 'mdia', 'hdlr').some((handler) => ascii(handler, 8, 4) === 'soun')) continue;
    const [list] = boxesAt(box, 'edts', 'elst');
    const mediaScale = fieldAfterDates(boxesAt(box, 'mdia', 'mdhd'));
    const edits = list ? parseEdits(list, fieldAfterDates(movieHeader), mediaScale) : UNEDITED;
    tracks.set(fieldAfterDates(boxesAt(box, 'tkhd')), { box, edits });
  }
  return tracks;
}
