import { ascii, crc, crcTable, viewOf } from '../bytes/fields.js';
import type { ByteReader } from '../bytes/reader.js';
import type { Reading } from './container.js';
import { skipTags } from './tags.js';

const HEADER_BYTES = 27;
const PAGE_CRC = crcTable(32, 0x04c11db7);

/** RFC 3533, section 6. */
export interface OggPage {
  readonly serial: number;
  readonly sequence: number;
  /** Its first packet began on an earlier page. */
  readonly isContinued: boolean;
  readonly isFirst: boolean;
  readonly isLast: boolean;
  /** The count of samples at the end of the last packet that ends here, or -1 if none does. */
  readonly granule: number;
  /** The ends of packets. The first may have begun on an earlier page. */
  readonly packets: Uint8Array[];
  /** The start of a packet that goes on in the next page. */
  readonly unfinished: Uint8Array;
}

function startsPage(bytes: Uint8Array, offset: number): boolean {
  return bytes[offset] === 0x4f && ascii(bytes, offset, 5) === 'OggS\0';
}

/** Consumes the page at the cursor, if it is whole and its checksum is right. */
async function readPage(reader: ByteReader): Promise<OggPage | undefined> {
  const header = await reader.fill(HEADER_BYTES);
  if (header.length < HEADER_BYTES || !startsPage(header, 0)) return undefined;
  const bodyStart = HEADER_BYTES + header[26];
  const lacing = (await reader.fill(bodyStart)).subarray(HEADER_BYTES, bodyStart);
  const length = lacing.reduce((sum, size) => sum + size, bodyStart);
  const page = (await reader.fill(length)).subarray(0, length);
  const view = viewOf(page);
  const checked = [page.subarray(0, 22), new Uint8Array(4), page.subarray(26)];
  const checksum = checked.reduce((value, part) => crc(PAGE_CRC, part, value), 0);
  if (page.length < length || checksum !== view.getInt32(22, true)) return undefined;
  reader.take(length);

  const packets: Uint8Array[] = [];
  let [start, end] = [bodyStart, bodyStart];
  for (const size of lacing) {
    end += size;
    if (size === 255) continue;
    packets.push(page.subarray(start, end));
    start = end;
  }
  return {
    serial: view.getUint32(14, true),
    sequence: view.getUint32(18, true),
    isContinued: (page[5] & 1) !== 0,
    isFirst: (page[5] & 2) !== 0,
    isLast: (page[5] & 4) !== 0,
    granule: Number(view.getBigInt64(6, true)),
    packets,
    unfinished: page.subarray(start),
  };
}

export async function* readPages(reader: ByteReader, reading: Reading): AsyncGenerator<OggPage> {
  let closed = false;
  while (!(await reader.atEnd())) {
    const page = await readPage(reader);
    if (page) {
      closed = page.isLast;
      yield page;
    } else if (!(await skipTags(reader))) {
      const detail = `the Ogg page at byte ${reader.position} is incomplete or fails its checksum`;
      if (!closed || startsPage(reader.buffered, 0)) reading.reportDamage(detail);
      reader.take(1);
      // Litter after a closing page is harmless, unless more pages follow it.
      if (await reader.skipUntil(5, startsPage)) reading.reportDamage(detail);
    }
  }
}
