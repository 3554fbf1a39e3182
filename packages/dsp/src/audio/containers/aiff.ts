import { ascii, viewOf } from '../bytes/fields.js';
import type { ByteReader } from '../bytes/reader.js';
import type { PcmFormat } from '../codecs/pcm.js';
import type { PacketRun, Reading } from './container.js';
import { pcmLayout, readBlocks, sizeOrUnknown, type BlockLayout } from './fixed-blocks.js';
import { unsupportedCode } from './four-character-codes.js';

const COMPRESSIONS = new Map<string, Partial<PcmFormat>>([
  ['none', {}],
  ['twos', {}],
  ['in24', {}],
  ['in32', {}],
  ['sowt', { littleEndian: true }],
  ['raw ', { encoding: 'unsigned' }],
  ['fl32', { encoding: 'float', bytesPerSample: 4 }],
  ['fl64', { encoding: 'float', bytesPerSample: 8 }],
  ['alaw', { encoding: 'a-law', bytesPerSample: 1 }],
  ['ulaw', { encoding: 'mu-law', bytesPerSample: 1 }],
]);

function parseCommon(chunk: Uint8Array, isCompressed: boolean): BlockLayout {
  const view = viewOf(chunk);
  const code = isCompressed ? ascii(chunk, 18, 4) : 'NONE';
  const compression = COMPRESSIONS.get(code.toLowerCase());
  if (!compression) throw unsupportedCode(code);
  return pcmLayout({
    encoding: 'signed',
    bytesPerSample: Math.ceil(view.getUint16(6) / 8),
    littleEndian: false,
    channels: view.getUint16(0),
    // An 80-bit float: a biased exponent, then a mantissa whose first bit is the units.
    sampleRate: Math.round(view.getUint32(10) * 2 ** (view.getUint16(8) - 16_383 - 31)),
    ...compression,
  });
}

export async function* readAiff(reader: ByteReader, reading: Reading): AsyncGenerator<PacketRun> {
  const isCompressed = ascii(await reader.read(12), 8, 4) === 'AIFC';
  let layout: BlockLayout | undefined;
  let sound: { start: number; size: number } | undefined;
  while (!layout || !sound) {
    const header = await reader.read(8);
    const id = ascii(header, 0, 4);
    const size = viewOf(header).getUint32(4);
    if (id === 'SSND') {
      sound = { start: reader.position, size };
      if (layout) break;
      await reader.makeSeekable();
    }
    if (id === 'COMM') layout = parseCommon(await reader.read(size + (size % 2)), isCompressed);
    else await reader.skip(size + (size % 2));
  }
  if (reader.position !== sound.start) reader.seek(sound.start);
  const offset = viewOf(await reader.read(8)).getUint32(0);
  if (!(await reader.skip(offset))) reading.reportDamage('it ends too early');
  const size = sizeOrUnknown(sound.size || Infinity);
  yield* readBlocks(reader, reading, layout, Math.max(0, size - 8 - offset));
}
