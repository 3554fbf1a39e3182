import { ascii, viewOf } from '../bytes/fields.js';
import type { ByteReader } from '../bytes/reader.js';
import { aacCodec, aacConfig, ALAC_CONFIG_BYTES, alacCodec } from '../codecs/aac.js';
import type { Codec } from '../codecs/codec.js';
import { opusCodec } from '../codecs/opus.js';
import { damaged } from '../errors.js';
import type { PacketRun, Reading } from './container.js';
import { pcmLayout, readBlocks, type BlockLayout } from './fixed-blocks.js';
import { unsupportedCode } from './four-character-codes.js';

const IS_FLOAT = 1;
const IS_LITTLE_ENDIAN = 2;
const EDIT_COUNT_BYTES = 4;
const TABLE_HEADER_BYTES = 24;
const UNCOMPRESSED = ['lpcm', 'alaw', 'ulaw'];
const COMPRESSED = ['aac ', 'alac', 'opus'];

interface Description {
  readonly sampleRate: number;
  readonly code: string;
  readonly flags: number;
  /** Each of these two is 0 when it varies, and then the packet table lists it. */
  readonly packetBytes: number;
  readonly packetFrames: number;
  readonly channels: number;
}

function parseDescription(chunk: Uint8Array): Description {
  const view = viewOf(chunk);
  const code = ascii(chunk, 8, 4);
  if (![...UNCOMPRESSED, ...COMPRESSED].includes(code)) throw unsupportedCode(code);
  const [flags, packetBytes, packetFrames, channels] = [12, 16, 20, 24].map((at) =>
    view.getUint32(at),
  );
  return {
    sampleRate: Math.round(view.getFloat64(0)),
    code,
    flags,
    packetBytes,
    packetFrames,
    channels,
  };
}

function layoutOf({ sampleRate, code, flags, packetBytes, channels }: Description): BlockLayout {
  const linear = flags & IS_FLOAT ? 'float' : 'signed';
  return pcmLayout({
    encoding: code === 'alaw' ? 'a-law' : code === 'ulaw' ? 'mu-law' : linear,
    bytesPerSample: packetBytes / channels,
    littleEndian: (flags & IS_LITTLE_ENDIAN) !== 0,
    channels,
    sampleRate,
  });
}

function codecOf({ code, sampleRate, channels }: Description, cookie: Uint8Array): Codec {
  if (code === 'aac ') return aacCodec(aacConfig(sampleRate, channels));
  // An Opus header with nothing in it but the number of channels.
  if (code === 'opus') return opusCodec(new Uint8Array(19).fill(channels, 9, 10));
  // An older kind of cookie puts two QuickTime atom headers first.
  const start = ascii(cookie, 4, 4) === 'frma' ? 24 : 0;
  return alacCodec(cookie.subarray(start, start + ALAC_CONFIG_BYTES));
}

/** The table holds integers in groups of seven bits, where a set top bit means that more follow. */
function* packetSizes(
  table: Uint8Array,
  { packetBytes, packetFrames }: Description,
): Generator<number> {
  const view = viewOf(table);
  let offset = TABLE_HEADER_BYTES;
  const next = (value = 0): number => {
    const byte = view.getUint8(offset++);
    return byte < 128 ? value + byte : next((value + byte - 128) * 128);
  };
  for (let left = Number(view.getBigUint64(0)); left > 0; left--) {
    yield packetBytes || next();
    if (packetFrames === 0) next();
  }
}

/** Apple's Core Audio Format. */
export async function* readCaf(reader: ByteReader, reading: Reading): AsyncGenerator<PacketRun> {
  await reader.read(8);
  let description: Description | undefined;
  let cookie: Uint8Array = new Uint8Array();
  let table: Uint8Array | undefined;
  let dataStart: number | undefined;
  while (!description || !table || dataStart === undefined) {
    const header = await reader.read(12);
    const id = ascii(header, 0, 4);
    const size = Number(viewOf(header).getBigInt64(4));
    if (id === 'data') {
      dataStart = reader.position + EDIT_COUNT_BYTES;
      if (description && UNCOMPRESSED.includes(description.code)) {
        await reader.read(EDIT_COUNT_BYTES);
        const length = size < EDIT_COUNT_BYTES ? Infinity : size - EDIT_COUNT_BYTES;
        return yield* readBlocks(reader, reading, layoutOf(description), length);
      }
      if (description && table) break;
      await reader.makeSeekable();
    }
    if (size < 0) throw damaged('its packet table is missing');
    if (id === 'desc') description = parseDescription(await reader.read(size));
    else if (id === 'kuki') cookie = await reader.read(size);
    else if (id === 'pakt') table = await reader.read(size);
    else await reader.skip(size);
  }

  if (reader.position > dataStart) reader.seek(dataStart);
  else await reader.read(EDIT_COUNT_BYTES);
  const primingSeconds = viewOf(table).getUint32(16) / description.sampleRate;
  const codec = { ...codecOf(description, cookie), primingSeconds };
  for (const size of packetSizes(table, description)) {
    yield { codec, packets: [await reader.read(size)] };
  }
}
