import { ascii, viewOf } from '../bytes/fields.js';
import type { ByteReader } from '../bytes/reader.js';
import { damaged } from '../errors.js';
import type { PacketRun, Reading } from './container.js';
import { pcmLayout, readBlocks, type BlockLayout } from './fixed-blocks.js';
import { unsupportedCode } from './four-character-codes.js';

const IS_FLOAT = 1;
const IS_LITTLE_ENDIAN = 2;
const EDIT_COUNT_BYTES = 4;

function parseDescription(chunk: Uint8Array): BlockLayout {
  const view = viewOf(chunk);
  const code = ascii(chunk, 8, 4);
  if (!['lpcm', 'alaw', 'ulaw'].includes(code)) throw unsupportedCode(code);
  const flags = view.getUint32(12);
  const channels = view.getUint32(24);
  const linear = flags & IS_FLOAT ? 'float' : 'signed';
  return pcmLayout({
    encoding: code === 'alaw' ? 'a-law' : code === 'ulaw' ? 'mu-law' : linear,
    bytesPerSample: view.getUint32(16) / channels,
    littleEndian: (flags & IS_LITTLE_ENDIAN) !== 0,
    channels,
    sampleRate: Math.round(view.getFloat64(0)),
  });
}

/** Apple's Core Audio Format, uncompressed. */
export async function* readCaf(reader: ByteReader, reading: Reading): AsyncGenerator<PacketRun> {
  await reader.read(8);
  let layout: BlockLayout | undefined;
  for (;;) {
    const header = await reader.read(12);
    const id = ascii(header, 0, 4);
    const size = Number(viewOf(header).getBigInt64(4));
    if (id === 'data' && layout) {
      await reader.read(EDIT_COUNT_BYTES);
      const length = size < EDIT_COUNT_BYTES ? Infinity : size - EDIT_COUNT_BYTES;
      return yield* readBlocks(reader, reading, layout, length);
    }
    if (size < 0) throw damaged('a header gives an impossible size');
    if (id === 'desc') layout = parseDescription(await reader.read(size));
    else await reader.skip(size);
  }
}
