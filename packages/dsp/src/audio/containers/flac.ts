import { crc } from '../bytes/crc.js';
import { bigEndian } from '../bytes/fields.js';
import type { ByteReader } from '../bytes/reader.js';
import { FRAME_CRC, flacCodec } from '../codecs/flac.js';
import { damaged } from '../errors.js';
import { checkSampleRate } from '../limits.js';
import type { PacketRun, Reading } from './container.js';
import { MAX_HEADER_BYTES, parseFrameHeader } from './flac-frame.js';
import { startsWithTag } from './tags.js';

export interface StreamInfo {
  readonly blockSize: number;
  readonly sampleRate: number;
  /** 0 when the writer did not know. */
  readonly totalSamples: number;
  /** No frame is larger than its samples stored plainly, and a little. */
  readonly maxFrameBytes: number;
}

export function parseStreamInfo(block: Uint8Array): StreamInfo {
  const blockSize = bigEndian(block, 2, 2);
  const sampleRate = bigEndian(block, 10, 3) >> 4;
  const channels = ((block[12] >> 1) & 7) + 1;
  checkSampleRate(sampleRate);
  return {
    blockSize,
    sampleRate,
    totalSamples: bigEndian(block, 13, 5) % 2 ** 36,
    maxFrameBytes: blockSize * channels * 5 + 1024,
  };
}

async function readMetadata(reader: ByteReader): Promise<StreamInfo> {
  await reader.read(4);
  let info: StreamInfo | undefined;
  for (let isLast = false; !isLast;) {
    const header = await reader.read(4);
    const length = bigEndian(header, 1);
    isLast = header[0] >= 0x80;
    if (!info) info = parseStreamInfo(await reader.read(length));
    else if (!(await reader.skip(length))) throw damaged('it ends inside its metadata');
  }
  return info as StreamInfo;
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
    if (
      end === bytes.length ||
      parseFrameHeader(bytes, end) ||
      startsWithTag(bytes.subarray(end))
    ) {
      return end;
    }
  }
  return 0;
}

export async function* readFlac(reader: ByteReader, reading: Reading): AsyncGenerator<PacketRun> {
  const { blockSize, sampleRate, totalSamples, maxFrameBytes } = await readMetadata(reader);
  reading.announceSeconds(totalSamples / sampleRate);
  const codec = flacCodec({ verified: true });
  let expected: number | undefined;
  let samples = 0;
  while (!(await reader.atEnd())) {
    const header = parseFrameHeader(await reader.fill(MAX_HEADER_BYTES), 0);
    if (!header && startsWithTag(reader.buffered)) break;
    const length = header ? await measureFrame(reader, maxFrameBytes) : 0;
    if (!header || length === 0) {
      reading.reportDamage(`the FLAC frame at byte ${reader.position} fails its checksum`);
      reader.take(1);
      await reader.skipUntil(MAX_HEADER_BYTES, (bytes, at) => !!parseFrameHeader(bytes, at));
      continue;
    }
    const first = header.firstSample(blockSize);
    if (first > (expected ?? first)) reading.reportDamage('some FLAC frames are missing');
    expected = first + header.samples;
    samples += header.samples;
    yield { codec, packets: [reader.take(length)], time: first / sampleRate };
  }
  if (samples < totalSamples) {
    reading.reportDamage(`it holds ${samples} of the ${totalSamples} samples in its header`);
  }
}
