import { crc, crcTable } from '../bytes/crc.js';
import { bigEndian } from '../bytes/fields.js';

export const MAX_HEADER_BYTES = 16;
const HEADER_CRC = crcTable(8, 0x07);

export interface FlacFrameHeader {
  /** The index of the frame's first sample, given the block size of a fixed-size stream. */
  firstSample(blockSize: number): number;
  readonly samples: number;
}

/** RFC 9639, section 9.1. Undefined unless a header with a right checksum is at `offset`. */
export function parseFrameHeader(bytes: Uint8Array, offset: number): FlacFrameHeader | undefined {
  if (bytes[offset] !== 0xff || (bytes[offset + 1] & 0xfe) !== 0xf8) return undefined;
  const isVariable = (bytes[offset + 1] & 1) === 1;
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
    firstSample: (blockSize) => (isVariable ? number : number * blockSize),
    samples: sizeBytes > 0 ? bigEndian(bytes, at, sizeBytes) + 1 : commonBlockSize(sizeCode),
  };
}

function commonBlockSize(code: number): number {
  if (code === 1) return 192;
  return code <= 5 ? 144 << code : 1 << code;
}
