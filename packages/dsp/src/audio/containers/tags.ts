import { ascii, viewOf } from '../bytes/fields.js';
import type { ByteReader } from '../bytes/reader.js';
import { damaged } from '../errors.js';

const ID3V1_BYTES = 128;
const ID3V2_HEADER_BYTES = 10;
const APE_HEADER_BYTES = 32;

/** Whether these bytes open one of the tags that taggers put around any kind of file. */
export function startsWithTag(bytes: Uint8Array): boolean {
  return /^(ID3|TAG|APETAGEX|LYRICSBEGIN)/.test(ascii(bytes, 0, 11));
}

function tagLength(bytes: Uint8Array): number {
  if (ascii(bytes, 0, 3) === 'ID3' && bytes[3] <= 4 && bytes.length >= ID3V2_HEADER_BYTES) {
    const body = bytes.subarray(6, 10).reduce((size, byte) => size * 128 + (byte & 127), 0);
    const hasFooter = (bytes[5] & 0x10) !== 0;
    return body + ID3V2_HEADER_BYTES * (hasFooter ? 2 : 1);
  }
  if (ascii(bytes, 0, 8) === 'APETAGEX' && bytes.length >= APE_HEADER_BYTES) {
    const isHeader = (bytes[23] & 0x20) !== 0;
    return APE_HEADER_BYTES + (isHeader ? viewOf(bytes).getUint32(12, true) : 0);
  }
  return ascii(bytes, 0, 3) === 'TAG' && bytes.length >= ID3V1_BYTES ? ID3V1_BYTES : 0;
}

/** Passes over any tags at the cursor, with their padding, and tells whether there were some. */
export async function skipTags(reader: ByteReader): Promise<boolean> {
  const start = reader.position;
  while (startsWithTag(await reader.fill(11))) {
    const length = tagLength(await reader.fill(ID3V1_BYTES));
    if (length === 0) break;
    if (!(await reader.skip(length))) throw damaged('it ends inside a tag');
    // An MP4 file starts with zeros of its own.
    if (ascii(await reader.fill(8), 4, 4) === 'ftyp') break;
    await reader.skipUntil(1, (bytes, offset) => bytes[offset] !== 0);
  }
  return reader.position > start;
}
