import { EncodedPacketSink, MPEG_TS, type InputAudioTrack } from 'mediabunny';
import { ascii, bigEndian } from '../bytes/fields.js';
import type { ByteReader } from '../bytes/reader.js';
import { mpegCodec } from '../codecs/mpeg.js';
import { AudioError, unsupported } from '../errors.js';
import { AdtsUnwrapper, parseAdtsHeader } from './adts.js';
import type { Demuxed, Reading } from './container.js';
import { demux, fileSource, pipeSource, type Runs } from './mediabunny.js';

const TICKS_PER_SECOND = 90_000;
/** Timestamps have 33 bits. */
const WRAP_SECONDS = 2 ** 33 / TICKS_PER_SECOND;
const MAX_OPENING_BYTES = 2 ** 20;
const PACKET_BYTES = 188;
const PROGRAM_MAP = 2;
const PRIVATE_DATA = 6;
/** The stream types of audio that mediabunny passes over. */
const UNLISTED_TYPES = new Map([
  [0x11, 'AAC in LATM'],
  [0x80, 'Blu-ray PCM'],
  [0x83, 'TrueHD'],
]);

/** The bytes from one packet to the next, and before a packet's sync byte. */
export interface TsLayout {
  readonly length: number;
  readonly syncAt: number;
}

/** What the first packets tell of streams in codecs that mediabunny does not know. */
interface Opening {
  /** Of the sound or picture that is stored first. */
  time?: number;
  unlisted?: string[];
}

/** ISO/IEC 13818-1, section 2.4.3.6. */
function timeOf(pes: Uint8Array): number | undefined {
  if (bigEndian(pes, 0, 3) !== 1 || pes[6] >> 6 !== 2 || pes[7] < 0x80) return undefined;
  const [middle, low] = [10, 12].map((field) => bigEndian(pes, field, 2) >> 1);
  return (((pes[9] >> 1) & 7) * 2 ** 30 + middle * 2 ** 15 + low) / TICKS_PER_SECOND;
}

/** Section 2.4.4.8. */
function unlistedCodecs(table: Uint8Array): string[] | undefined {
  if (table[0] !== PROGRAM_MAP) return undefined;
  const lengthAt = (at: number): number => bigEndian(table, at, 2) & 0xfff;
  const names: string[] = [];
  // The table ends with a checksum of four bytes.
  for (let at = 12 + lengthAt(10); at < 3 + lengthAt(1) - 4; at += 5 + lengthAt(at + 3)) {
    const descriptors = ascii(table, at + 5, lengthAt(at + 3));
    const name =
      table[at] === PRIVATE_DATA
        ? /Opus|BSSD/.exec(descriptors)?.[0]
        : UNLISTED_TYPES.get(table[at]);
    if (name) names.push(`In an MPEG transport stream, ${name}`);
  }
  return names;
}

async function peekOpening(reader: ByteReader, { length, syncAt }: TsLayout): Promise<Opening> {
  const opening: Opening = {};
  for (let at = syncAt; at < MAX_OPENING_BYTES; at += length) {
    const packet = (await reader.fill(at + PACKET_BYTES)).subarray(at, at + PACKET_BYTES);
    if (packet.length < PACKET_BYTES) break;
    const startsUnit = (packet[1] & 0x40) !== 0;
    if (!startsUnit) continue;
    const payload = packet.subarray(packet[3] & 0x20 ? 5 + packet[4] : 4);
    const isMedia = payload[3] >= 0xc0 && payload[3] < 0xf0;
    if (isMedia) opening.time ??= timeOf(payload);
    opening.unlisted ??= unlistedCodecs(payload.subarray(1 + payload[0]));
    if (opening.unlisted && opening.time !== undefined) break;
  }
  return opening;
}

async function* readTrack(
  track: InputAudioTrack,
  isAac: boolean,
  opening: number | undefined,
): Runs {
  // The broadcaster's clock starts anywhere, so players count from the first sound or picture.
  const listed = await track.input.getFirstTimestamp();
  const lead = (listed - (opening ?? listed) + 2 * WRAP_SECONDS) % WRAP_SECONDS;
  const origin = lead < WRAP_SECONDS / 2 ? listed - lead : listed;
  const adts = new AdtsUnwrapper();
  const codec = mpegCodec(await track.getNumberOfChannels());
  const sink = new EncodedPacketSink(track);
  for (let next = await sink.getFirstPacket(); next; next = await sink.getNextPacket(next)) {
    // A capture stops wherever it stops, even inside a frame.
    if (isAac && next.data.length < (parseAdtsHeader(next.data, 0)?.length ?? 0)) continue;
    const run = isAac ? adts.unwrap(next.data) : { codec, packets: [next.data] };
    yield { ...run, time: next.timestamp - origin };
  }
}

/** An MPEG transport stream, as broadcasters, camcorders and HLS write it. */
export async function* readMpegTs(
  reader: ByteReader,
  reading: Reading,
  layout: TsLayout,
): AsyncGenerator<Demuxed> {
  const { size } = reader;
  const { time, unlisted } = await peekOpening(reader, layout);
  const source = size === undefined ? pipeSource(reader.chunks()) : fileSource(reader, size);
  try {
    yield* demux(
      { source, formats: [MPEG_TS] },
      reading,
      async (track) => {
        const name = await track.getCodec();
        if (name === 'aac' || name === 'mp3') return readTrack(track, name === 'aac', time);
        throw unsupported(name === 'dts' ? 'DTS' : 'AC-3');
      },
      unlisted,
    );
  } catch (error) {
    // Private data may be audio all the same, which ffmpeg can tell.
    const isUnlisted = error instanceof AudioError && error.code === 'not-audio';
    throw isUnlisted ? unsupported("This MPEG transport stream's") : error;
  }
}
