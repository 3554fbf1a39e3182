import { bigEndian, viewOf } from '../bytes/fields.js';
import type { ByteReader } from '../bytes/reader.js';
import { damaged } from '../errors.js';

/** The Matroska elements that matter here (RFC 9559). */
export const ELEMENT = {
  ebml: 0x1a45dfa3,
  segment: 0x18538067,
  info: 0x1549a966,
  timestampScale: 0x2ad7b1,
  tracks: 0x1654ae6b,
  trackEntry: 0xae,
  trackNumber: 0xd7,
  trackType: 0x83,
  flagEnabled: 0xb9,
  flagDefault: 0x88,
  language: 0x22b59c,
  codecId: 0x86,
  codecPrivate: 0x63a2,
  codecDelay: 0x56aa,
  contentEncodings: 0x6d80,
  audio: 0xe1,
  samplingFrequency: 0xb5,
  channels: 0x9f,
  bitDepth: 0x6264,
  cluster: 0x1f43b675,
  timestamp: 0xe7,
  blockGroup: 0xa0,
  block: 0xa1,
  simpleBlock: 0xa3,
} as const;

export const MAX_HEADER_BYTES = 12;

export interface ElementHeader {
  readonly id: number;
  readonly headerBytes: number;
  /** `Infinity` when the writer could not know it. */
  readonly size: number;
}

/** The leading zeros of an integer's first byte count the bytes that follow. */
export function integerWidth(firstByte: number): number {
  return Math.clz32(firstByte) - 23;
}

export function integerAt(bytes: Uint8Array, offset: number): number {
  const width = integerWidth(bytes[offset]);
  const first = bytes[offset] & (0xff >> width);
  return first * 256 ** (width - 1) + bigEndian(bytes, offset + 1, width - 1);
}

function parseHeader(bytes: Uint8Array, offset: number): ElementHeader | undefined {
  const idBytes = integerWidth(bytes[offset]);
  const sizeBytes = integerWidth(bytes[offset + idBytes]);
  const headerBytes = idBytes + sizeBytes;
  if (idBytes > 4 || sizeBytes > 8 || offset + headerBytes > bytes.length) return undefined;
  const size = integerAt(bytes, offset + idBytes);
  const isUnknown = size >= 2 ** (7 * sizeBytes) - 1;
  return { id: bigEndian(bytes, offset, idBytes), headerBytes, size: isUnknown ? Infinity : size };
}

/** The header at the cursor, not consumed. Undefined if it is malformed or incomplete. */
export async function peekHeader(reader: ByteReader): Promise<ElementHeader | undefined> {
  return parseHeader(reader.buffered, 0) ?? parseHeader(await reader.fill(MAX_HEADER_BYTES), 0);
}

/** The elements directly inside `body`, as pairs of identifier and body. */
export function childrenOf(body: Uint8Array): [id: number, body: Uint8Array][] {
  const children: [number, Uint8Array][] = [];
  for (let offset = 0; offset < body.length;) {
    const header = parseHeader(body, offset);
    if (!header || offset + header.headerBytes + header.size > body.length) {
      throw damaged('a header is malformed');
    }
    offset += header.headerBytes;
    children.push([header.id, body.subarray(offset, (offset += header.size))]);
  }
  return children;
}

export function floatOf(body: Uint8Array): number {
  return body.length === 4 ? viewOf(body).getFloat32(0) : viewOf(body).getFloat64(0);
}

const LACING = { none: 0, xiph: 1, fixed: 2, ebml: 3 } as const;

/** Splits packets that share a block: a count, the sizes of all but the last, then the packets. */
export function unlace(bytes: Uint8Array, lacing: number = LACING.xiph): Uint8Array[] {
  if (lacing === LACING.none) return [bytes];
  const sizes: number[] = [];
  let offset = 1;
  for (let i = 0; i < bytes[0]; i++) {
    if (lacing === LACING.fixed) {
      sizes.push((bytes.length - 1) / (bytes[0] + 1));
    } else if (lacing === LACING.xiph) {
      const start = offset;
      while (bytes[offset] === 255) offset++;
      sizes.push(255 * (offset - start) + bytes[offset++]);
    } else {
      // After the first, each is a signed difference from the one before.
      const width = integerWidth(bytes[offset]);
      const base = i === 0 ? 0 : sizes[i - 1] - (2 ** (7 * width - 1) - 1);
      sizes.push(base + integerAt(bytes, offset));
      offset += width;
    }
  }
  const packets = sizes.map((size) => bytes.subarray(offset, (offset += size)));
  if (!(offset <= bytes.length && sizes.every((size) => Number.isInteger(size) && size >= 0))) {
    throw damaged('the packets of a block do not fit in it');
  }
  return [...packets, bytes.subarray(offset)];
}
