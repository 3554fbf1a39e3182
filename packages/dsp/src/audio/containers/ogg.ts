import { join } from '../../join.js';
import { ascii, viewOf } from '../bytes/fields.js';
import type { ByteReader } from '../bytes/reader.js';
import type { Codec } from '../codecs/codec.js';
import { flacCodec } from '../codecs/flac/codec.js';
import { parseStreamInfo } from '../codecs/flac/headers.js';
import { OPUS_RATE, opusCodec } from '../codecs/opus.js';
import { vorbisCodec } from '../codecs/vorbis.js';
import { damaged, noAudioTrack, unsupported } from '../errors.js';
import { AUDIO_LIMITS } from '../limits.js';
import type { PacketRun, Reading } from './container.js';
import { readPages, type OggPage } from './ogg-page.js';

/** How a codec is laid out in Ogg. */
interface Mapping {
  readonly granulesPerSecond: number;
  isHeader(packet: Uint8Array, index: number): boolean;
  codec(headers: Uint8Array[]): Codec;
}

/** Undefined for video, subtitles and the like. */
function mappingOf(first: Uint8Array): Mapping | undefined {
  const signature = ascii(first, 0, 8);
  if (signature === 'OpusHead') {
    return {
      granulesPerSecond: OPUS_RATE,
      isHeader: (_, index) => index < 2,
      codec: () => opusCodec(first),
    };
  }
  if (signature.startsWith('\x01vorbis')) {
    return {
      granulesPerSecond: viewOf(first).getUint32(12, true),
      isHeader: (_, index) => index < 3,
      codec: vorbisCodec,
    };
  }
  if (signature.startsWith('\x7fFLAC')) {
    const info = parseStreamInfo(first.subarray(9));
    return {
      granulesPerSecond: info.sampleRate,
      isHeader: (packet) => packet[0] !== 0xff,
      codec: () => flacCodec(info),
    };
  }
  if (signature.startsWith('Speex')) throw unsupported('Speex');
  return undefined;
}

/** Turns the pages of one logical stream into packets. */
class LogicalStream {
  codec: Codec | undefined;
  private readonly headers: Uint8Array[] = [];
  private unfinished: Uint8Array[] = [];
  private unfinishedBytes = 0;
  private sequence: number | undefined;
  private time: number | undefined;

  constructor(
    readonly serial: number,
    private readonly mapping: Mapping,
    private readonly reading: Reading,
  ) {}

  push(page: OggPage): PacketRun | undefined {
    const followsGap = this.sequence !== undefined && page.sequence !== this.sequence + 1;
    this.sequence = page.sequence;
    const packets = this.completePackets(page);
    const time = this.time;
    if (page.granule > 0) this.time = page.granule / this.mapping.granulesPerSecond;
    // A broadcast joined part-way has a gap between its headers and its first audio.
    if (followsGap && this.codec) {
      this.reading.reportDamage('some Ogg pages are missing');
      // A page gives only the time of its end, so this one serves to place the next.
      return undefined;
    }
    while (!this.codec && packets.length > 0) {
      if (this.mapping.isHeader(packets[0], this.headers.length)) {
        this.headers.push(...packets.splice(0, 1));
      } else {
        this.codec = this.mapping.codec(this.headers);
      }
    }
    const endTime = page.isLast && page.granule > 0 ? this.time : undefined;
    return this.codec && { codec: this.codec, packets, time, endTime };
  }

  // A missing end-of-stream flag is no damage by itself: some voice recorders never set it.
  finish(): void {
    if (this.unfinishedBytes > 0) this.reading.reportDamage('it ends inside a packet');
  }

  private completePackets({ packets, unfinished }: OggPage): Uint8Array[] {
    if (packets.length > 0) {
      packets[0] = join(Uint8Array, [...this.unfinished, packets[0]]);
      this.unfinished = [];
      this.unfinishedBytes = 0;
    }
    this.unfinished.push(unfinished);
    this.unfinishedBytes += unfinished.length;
    if (this.unfinishedBytes > AUDIO_LIMITS.elementBytes) throw damaged('a packet never ends');
    return packets.filter((packet) => packet.length > 0);
  }
}

/** Reads the first audio stream of each link of a chain. */
export async function* readOgg(reader: ByteReader, reading: Reading): AsyncGenerator<PacketRun> {
  let stream: LogicalStream | undefined;
  let serials = new Set<number>();
  let inOpeningPages = false;
  let foundAudio = false;
  for await (const page of readPages(reader, reading)) {
    if (page.isFirst) {
      if (!inOpeningPages) {
        stream?.finish();
        stream = undefined;
        serials = new Set();
      }
      serials.add(page.serial);
      const mapping = stream ? undefined : mappingOf(page.packets[0] ?? page.unfinished);
      if (mapping) stream = new LogicalStream(page.serial, mapping, reading);
      foundAudio ||= stream !== undefined;
    }
    inOpeningPages = page.isFirst;
    if (!serials.has(page.serial)) reading.reportDamage('an Ogg stream lacks its first page');
    const run = page.serial === stream?.serial && stream.push(page);
    if (run) yield run;
  }
  stream?.finish();
  if (!foundAudio) throw noAudioTrack();
}
