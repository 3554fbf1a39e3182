import { EncodedPacketSink, MPEG_TS, type InputAudioTrack } from 'mediabunny';
import { bigEndian } from '../bytes/fields.js';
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
const PES_HEADER_BYTES = 14;

/** Of the sound or picture that is stored first, which may be in a codec unknown to the demuxer. */
async function peekFirstTimestamp(reader: ByteReader): Promise<number | undefined> {
  for (let at = 0, bytes = reader.buffered; at < MAX_OPENING_BYTES; at++) {
    if (bytes.length < at + PES_HEADER_BYTES) bytes = await reader.fill(at + PES_HEADER_BYTES);
    if (bytes.length < at + PES_HEADER_BYTES) break;
    // ISO/IEC 13818-1, section 2.4.3.6: a start code, an audio or video stream, and a timestamp.
    const isMedia = bigEndian(bytes, at, 3) === 1 && bytes[at + 3] >= 0xc0 && bytes[at + 3] < 0xf0;
    if (!isMedia || bytes[at + 6] >> 6 !== 2 || bytes[at + 7] < 0x80) continue;
    const [middle, low] = [10, 12].map((field) => bigEndian(bytes, at + field, 2) >> 1);
    return (((bytes[at + 9] >> 1) & 7) * 2 ** 30 + middle * 2 ** 15 + low) / TICKS_PER_SECOND;
  }
  return undefined;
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
export async function* readMpegTs(reader: ByteReader, reading: Reading): AsyncGenerator<Demuxed> {
  const { size } = reader;
  const opening = await peekFirstTimestamp(reader);
  const source = size === undefined ? pipeSource(reader.chunks()) : fileSource(reader, size);
  try {
    yield* demux({ source, formats: [MPEG_TS] }, reading, async (track) => {
      const name = await track.getCodec();
      if (name === 'aac' || name === 'mp3') return readTrack(track, name === 'aac', opening);
      throw unsupported(name === 'dts' ? 'DTS' : 'AC-3');
    });
  } catch (error) {
    // The demuxer does not list a track in a codec that it does not know.
    const isUnlisted = error instanceof AudioError && error.code === 'not-audio';
    throw isUnlisted ? unsupported("This MPEG transport stream's") : error;
  }
}
