import { ascii } from '../bytes/fields.js';
import type { ByteReader } from '../bytes/reader.js';
import type { PcmFormat } from '../codecs/pcm.js';
import { damaged, unsupported } from '../errors.js';
import type { PacketRun, Reading } from './container.js';
import { pcmLayout, readBlocks } from './fixed-blocks.js';

const PREAMBLE_BYTES = 16;
const ENCODINGS = new Map<string, PcmFormat['encoding']>([
  ['pcm', 'signed'],
  ['ulaw', 'mu-law'],
  ['mu-law', 'mu-law'],
  ['alaw', 'a-law'],
]);

/** NIST SPHERE: a text header of `name -type value` lines, then samples. */
export async function* readSphere(reader: ByteReader, reading: Reading): AsyncGenerator<PacketRun> {
  const headerBytes = Number(ascii(await reader.read(PREAMBLE_BYTES), 8, 8));
  const header = new TextDecoder().decode(await reader.read(headerBytes - PREAMBLE_BYTES));
  const field = (name: string): string | undefined =>
    new RegExp(`^${name} -\\w+ (\\S+)`, 'm').exec(header)?.[1];

  const coding = field('sample_coding') ?? 'pcm';
  const byteOrder = field('sample_byte_format') ?? '01';
  const encoding = ENCODINGS.get(coding);
  if (coding.includes('shorten')) throw unsupported('Shorten-compressed SPHERE');
  if (!encoding) throw unsupported(`SPHERE ${coding}`);
  if (byteOrder.includes('shortpack')) {
    throw unsupported('Shortpack SPHERE', 'sph2pipe -f wav INPUT output.wav');
  }
  const layout = pcmLayout({
    encoding,
    bytesPerSample: Number(field('sample_n_bytes') ?? (encoding === 'signed' ? 2 : 1)),
    littleEndian: byteOrder.startsWith('0'),
    channels: Number(field('channel_count') ?? 1),
    sampleRate: Math.round(Number(field('sample_rate'))),
  });
  const frames = Number(field('sample_count') ?? 0);
  if (!(Number.isInteger(frames) && frames >= 0)) throw damaged('its sample count is malformed');
  yield* readBlocks(reader, reading, layout, frames * layout.blockBytes || Infinity);
}
