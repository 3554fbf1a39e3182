import { ascii, viewOf } from '../bytes/fields.js';
import { openStream } from '../bytes/open.js';
import { ByteReader } from '../bytes/reader.js';
import { damaged } from '../errors.js';
import type { PacketRun, Reading } from './container.js';
import { readBlocks, sizeOrUnknown, type BlockLayout } from './fixed-blocks.js';
import { startsWithTag } from './tags.js';
import { parseWavFormat } from './wav-format.js';

/** Fewer stray bytes than this after the samples are a writer's litter, not lost audio. */
const LITTER_BYTES = 4096;

/** RIFF, its big-endian twin RIFX, and RF64. */
export async function* readWav(reader: ByteReader, reading: Reading): AsyncGenerator<PacketRun> {
  const opening = await reader.read(12);
  const littleEndian = ascii(opening, 0, 4) !== 'RIFX';
  const riffEnd = reader.position - 4 + viewOf(opening).getUint32(4, littleEndian);
  let layout: BlockLayout | 'mpeg' | undefined;
  let longDataSize: number | undefined;
  let size: number;
  for (;;) {
    const header = await reader.read(8);
    const id = ascii(header, 0, 4);
    size = viewOf(header).getUint32(4, littleEndian);
    if (id === 'data') break;
    if (id === 'fmt ') layout = parseWavFormat(await reader.read(size), littleEndian);
    else if (id === 'ds64') {
      longDataSize = Number(viewOf(await reader.read(size)).getBigInt64(8, true));
    } else if (id === '\0\0\0\0') throw damaged('its header is wiped');
    else await reader.skip(size);
    // Not every writer pads a chunk to an even size.
    if (size % 2 === 1 && (await reader.fill(1))[0] === 0) reader.take(1);
  }
  if (!layout) throw damaged('its samples come before any description of them');

  const length = await dataLength(reader, longDataSize, size, riffEnd);

  if (layout === 'mpeg') {
    const { readMpeg } = await import('./mpeg.js');
    const end = reader.position + length;
    yield* readMpeg(new ByteReader(openStream(reader.chunks(length))), reading);
    if (Number.isFinite(end) && reader.position < end) reading.reportDamage('it ends too early');
    return;
  }
  yield* readBlocks(reader, reading, layout, length);
  if (await samplesFollow(reader, length % 2, littleEndian)) {
    reading.reportDamage('it is longer than its header says, as when a recorder is interrupted');
    yield* readBlocks(reader, reading, { ...layout, bytesPerSecond: undefined }, Infinity);
  }
}

/** The bytes of samples that a header stands for: `Infinity` if they run to the end. */
async function dataLength(
  reader: ByteReader,
  longSize: number | undefined,
  size: number,
  riffEnd: number,
): Promise<number> {
  if ((longSize ?? size) <= 0) return ascii(await reader.fill(4), 0, 4) === 'LIST' ? 0 : Infinity;
  if (longSize !== undefined) return longSize;
  if (reader.size === undefined || size === 2 ** 32 - 1) return sizeOrUnknown(size);
  if (size <= reader.size - reader.position) return size;
  // Some writers count the header among the samples, though they give the file's size rightly.
  return riffEnd === reader.size && size <= riffEnd ? Infinity : sizeOrUnknown(size);
}

/** Whether what follows the declared samples is more of them, rather than metadata or padding. */
async function samplesFollow(
  reader: ByteReader,
  padding: number,
  littleEndian: boolean,
): Promise<boolean> {
  const rest = (await reader.fill(LITTER_BYTES)).subarray(0, LITTER_BYTES);
  if (rest.length < LITTER_BYTES || rest.every((byte) => byte === 0)) return false;
  const next = rest.subarray(rest[0] === 0 ? padding : 0);
  const isChunk =
    /^(?!RIFF)[\w ]{4}$/.test(ascii(next, 0, 4)) &&
    viewOf(next).getUint32(4, littleEndian) < 2 ** 28;
  return !isChunk && !startsWithTag(next);
}
