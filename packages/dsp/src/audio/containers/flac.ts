import { ascii, bigEndian, crc } from '../bytes/fields.js';
import type { ByteReader } from '../bytes/reader.js';
import { flacCodec } from '../codecs/flac/codec.js';
import {
  FRAME_CRC,
  MAX_HEADER_BYTES,
  parseFrameHeader,
  parseStreamInfo,
  type FrameHeader,
  type StreamInfo,
} from '../codecs/flac/headers.js';
import { damaged } from '../errors.js';
import type { PacketRun, Reading } from './container.js';
import { skipTags, startsWithTag } from './tags.js';

/** The signature, and the first metadata block with its header. */
const OPENING_BYTES = 42;
const VORBIS_COMMENT = 4;
const VENDOR_BYTES = 10;

interface Metadata extends StreamInfo {
  /** When ffmpeg copies a part of a file, it keeps the length of the whole in the header. */
  readonly mayBePart: boolean;
}

async function readMetadata(reader: ByteReader): Promise<Metadata> {
  const opening = await reader.read(OPENING_BYTES);
  let vendor = '';
  // The top bit of a block's header marks the last block.
  for (let header = opening.subarray(4); header[0] < 0x80;) {
    header = await reader.read(4);
    if ((header[0] & 0x7f) === VORBIS_COMMENT) {
      vendor = ascii(await reader.fill(VENDOR_BYTES), 4, 6);
    }
    if (!(await reader.skip(bigEndian(header, 1)))) throw damaged('it ends inside its metadata');
  }
  return { ...parseStreamInfo(opening), mayBePart: /^(Lavf|ffmpeg)/.test(vendor) };
}

function firstSampleOf({ number, isVariable }: FrameHeader, { maxBlockSize }: StreamInfo): number {
  return isVariable ? number : number * maxBlockSize;
}

/** How many samples there surely are, by the header and the numbers of the first and last frames. */
async function knownSamples(
  reader: ByteReader,
  info: Metadata,
  maxFrameBytes: number,
): Promise<number> {
  const first = parseFrameHeader(await reader.fill(MAX_HEADER_BYTES), 0);
  const skipped = first ? firstSampleOf(first, info) : 0;
  if (!info.mayBePart) return info.totalSamples - skipped;
  if (reader.size === undefined) return 0;
  const length = Math.min(reader.size, maxFrameBytes);
  const tail = await reader.readAt(reader.size - length, length);
  let last: FrameHeader | undefined;
  for (let at = length; at >= 0 && !last; at--) last = parseFrameHeader(tail, at);
  return Math.min(info.totalSamples, last ? firstSampleOf(last, info) : 0) - skipped;
}

function startsStream(bytes: Uint8Array): boolean {
  return ascii(bytes, 0, 4) === 'fLaC';
}

function endsFrames(bytes: Uint8Array): boolean {
  return startsWithTag(bytes) || startsStream(bytes);
}

/**
 * Frames carry no length: one ends where its checksum comes right and another, a tag or the end of
 * the file follows. Returns 0 if the frame at the cursor is damaged.
 */
async function measureFrame(reader: ByteReader, maxBytes: number): Promise<number> {
  let checksum = 0;
  for (let checked = 0; checked < maxBytes;) {
    const bytes = await reader.fill(checked + MAX_HEADER_BYTES + 1);
    const isLast = bytes.length <= checked + MAX_HEADER_BYTES;
    const limit = Math.min(maxBytes, isLast ? bytes.length : bytes.length - MAX_HEADER_BYTES);
    const length = findFrameEnd(bytes, checked, limit, checksum);
    if (length > 0 || isLast) return length;
    checksum = crc(FRAME_CRC, bytes.subarray(checked, limit), checksum);
    checked = limit;
  }
  return 0;
}

function findFrameEnd(bytes: Uint8Array, from: number, to: number, initial: number): number {
  let checksum = initial;
  for (let end = from + 1; end <= to; end++) {
    checksum = (checksum << 8) ^ FRAME_CRC[(checksum >>> 24) ^ bytes[end - 1]];
    if (checksum !== 0) continue;
    if (end === bytes.length || parseFrameHeader(bytes, end) || endsFrames(bytes.subarray(end))) {
      return end;
    }
  }
  return 0;
}

async function* readStream(reader: ByteReader, reading: Reading): AsyncGenerator<PacketRun> {
  const info = await readMetadata(reader);
  const { maxBlockSize, sampleRate, totalSamples } = info;
  // No frame is much larger than its samples stored plainly.
  const maxFrameBytes = maxBlockSize * info.channels * 5 + 1024;
  reading.announceSeconds((await knownSamples(reader, info, maxFrameBytes)) / sampleRate);
  const codec = flacCodec(info);
  let expected: number | undefined;
  while (!(await reader.atEnd())) {
    const header = parseFrameHeader(await reader.fill(MAX_HEADER_BYTES), 0);
    if (!header && endsFrames(reader.buffered)) break;
    const first = header ? firstSampleOf(header, info) : NaN;
    const isFinal = header !== undefined && first + header.samples === totalSamples;
    let length = header ? await measureFrame(reader, maxFrameBytes) : 0;
    // Litter may follow the final frame, whose end the decoder then finds.
    if (isFinal) length ||= Math.min(maxFrameBytes, reader.buffered.length);
    if (!header || length === 0) {
      reading.reportDamage(`the FLAC frame at byte ${reader.position} fails its checksum`);
      reader.take(1);
      await reader.skipUntil(MAX_HEADER_BYTES, (bytes, at) => !!parseFrameHeader(bytes, at));
      continue;
    }
    if (first > (expected ?? first)) reading.reportDamage('some FLAC frames are missing');
    expected = first + header.samples;
    yield { codec, packets: [reader.take(length)], time: first / sampleRate };
    if (isFinal && !parseFrameHeader(await reader.fill(MAX_HEADER_BYTES), 0)) break;
  }
  const reached = expected ?? 0;
  if (reached < totalSamples && !(info.mayBePart && reached > 0)) {
    reading.reportDamage(`it holds ${reached} of the ${totalSamples} samples in its header`);
  }
}

/** One stream, or several files that were joined end to end. */
export async function* readFlac(reader: ByteReader, reading: Reading): AsyncGenerator<PacketRun> {
  do {
    yield* readStream(reader, reading);
    await skipTags(reader);
  } while (startsStream(await reader.fill(4)));
}
