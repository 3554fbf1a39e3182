import { bigEndian, crc, crcTable } from '../../bytes/fields.js';
import { checkSampleRate } from '../../limits.js';

export const MAX_HEADER_BYTES = 16;
/** Over a whole frame, whose last two bytes are its checksum, this CRC comes to zero. */
export const FRAME_CRC = crcTable(16, 0x8005);
const HEADER_CRC = crcTable(8, 0x07);
/** The signature `fLaC` and the header of the first metadata block. */
const STREAM_INFO_OFFSET = 8;

export interface StreamInfo {
  readonly maxBlockSize: number;
  readonly sampleRate: number;
  readonly channels: number;
  readonly bits: number;
  /** 0 when the writer did not know. */
  readonly totalSamples: number;
}

/** RFC 9639, section 8.2. `start` is the start of the stream, with its signature. */
export function parseStreamInfo(start: Uint8Array): StreamInfo {
  const block = start.subarray(STREAM_INFO_OFFSET);
  const sampleRate = bigEndian(block, 10, 3) >> 4;
  checkSampleRate(sampleRate);
  return {
    maxBlockSize: bigEndian(block, 2, 2),
    sampleRate,
    channels: ((block[12] >> 1) & 7) + 1,
    bits: ((bigEndian(block, 12, 2) >> 4) & 31) + 1,
    totalSamples: bigEndian(block, 13, 5) % 2 ** 36,
  };
}

export interface FrameHeader {
  readonly length: number;
  readonly samples: number;
  /** Counts samples where blocks vary in size, and otherwise frames. */
  readonly number: number;
  readonly isVariable: boolean;
  /** One less than the number of channels, or from 8 on a way of coding a stereo pair. */
  readonly channelCode: number;
}

function commonBlockSize(code: number): number {
  if (code === 1) return 192;
  return code <= 5 ? 144 << code : 1 << code;
}

/** RFC 9639, section 9.1. Undefined unless a header with a right checksum is at `offset`. */
export function parseFrameHeader(bytes: Uint8Array, offset: number): FrameHeader | undefined {
  if (bytes[offset] !== 0xff || (bytes[offset + 1] & 0xfe) !== 0xf8) return undefined;
  const sizeCode = bytes[offset + 2] >> 4;
  const rateCode = bytes[offset + 2] & 15;

  // The frame's number is coded like a UTF-8 character.
  let at = offset + 4;
  const leadingOnes = Math.clz32(~(bytes[at] << 24));
  let number = bytes[at++] & (0x7f >> leadingOnes);
  for (let i = 1; i < leadingOnes; i++) number = number * 64 + (bytes[at++] & 63);

  const sizeBytes = sizeCode === 6 || sizeCode === 7 ? sizeCode - 5 : 0;
  const rateBytes = rateCode === 12 ? 1 : rateCode > 12 ? 2 : 0;
  const end = at + sizeBytes + rateBytes + 1;
  if (sizeCode === 0 || end > bytes.length || crc(HEADER_CRC, bytes.subarray(offset, end)) !== 0) {
    return undefined;
  }
  return {
    length: end - offset,
    samples: sizeBytes > 0 ? bigEndian(bytes, at, sizeBytes) + 1 : commonBlockSize(sizeCode),
    number,
    isVariable: (bytes[offset + 1] & 1) === 1,
    channelCode: bytes[offset + 3] >> 4,
  };
}
