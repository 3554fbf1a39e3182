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
import {
  openTracks,
  type Demuxed,
  type PacketRun,
  type Reading,
  type TrackFormat,
} from './container.js';
import { readPages, type OggPage } from './ogg-page.js';

const MAX_STREAMS = 256;
/** The openings of audio streams. Any other is video, subtitles or the like. */
const AUDIO_SIGNATURE = /^(OpusHead|.vorbis|.FLAC|Speex)/;

/** How a codec is laid out in Ogg. Its granules are samples. */
interface Mapping extends TrackFormat {
  isHeader(packet: Uint8Array, index: number): boolean;
  codec(headers: Uint8Array[]): Codec;
}

function mappingOf(first: Uint8Array): Mapping {
  const signature = ascii(first, 0, 8);
  if (signature === 'OpusHead') {
    return {
      channels: first[9],
      sampleRate: OPUS_RATE,
      isHeader: (_, index) => index < 2,
      codec: () => opusCodec(first),
    };
  }
  if (signature.startsWith('\x01vorbis')) {
    return {
      channels: first[11],
      sampleRate: viewOf(first).getUint32(12, true),
      isHeader: (_, index) => index < 3,
      codec: vorbisCodec,
    };
  }
  if (signature.startsWith('\x7fFLAC')) {
    const info = parseStreamInfo(first.subarray(9));
    return {
      channels: info.channels,
      sampleRate: info.sampleRate,
      isHeader: (packet) => packet[0] !== 0xff,
      codec: () => flacCodec(info),
    };
  }
  throw unsupported('Speex');
}

/** Turns the pages of one logical stream into packets. */
class LogicalStream {
  codec: Codec | undefined;
  private readonly headers: Uint8Array[] = [];
  private unfinished: Uint8Array[] = [];
  private unfinishedBytes = 0;
  private sequence: number | undefined;
  /** A broadcast joined part-way has a gap between its headers and its first audio. */
  joinedLate = false;

  constructor(
    readonly serial: number,
    readonly mapping: Mapping,
    private readonly reading: Reading,
  ) {}

  push(page: OggPage): PacketRun | undefined {
    const followsGap = this.sequence !== undefined && page.sequence !== this.sequence + 1;
    this.sequence = page.sequence;
    const packets = this.completePackets(page);
    if (followsGap && this.codec) {
      this.reading.reportDamage('some Ogg pages are missing');
    } else if (followsGap) {
      this.joinedLate = true;
    }
    // The start of this packet went with the missing pages.
    if (followsGap && page.isContinued) packets.shift();
    while (!this.codec && packets.length > 0) {
      if (this.mapping.isHeader(packets[0], this.headers.length)) {
        this.headers.push(...packets.splice(0, 1));
      } else {
        this.codec = this.mapping.codec(this.headers);
      }
    }
    if (!this.codec || packets.length === 0) return undefined;
    const timeAfter = page.granule > 0 ? page.granule / this.mapping.sampleRate : undefined;
    return { codec: this.codec, packets, timeAfter, endTime: page.isLast ? timeAfter : undefined };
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

function openStreams(firstPages: OggPage[], reading: Reading): Promise<LogicalStream[]> {
  const listed = firstPages.flatMap(({ serial, packets, unfinished }) => {
    const first = packets[0] ?? unfinished;
    const open = (): LogicalStream => new LogicalStream(serial, mappingOf(first), reading);
    return AUDIO_SIGNATURE.test(ascii(first, 0, 8)) ? [{ open }] : [];
  });
  return listed.length > 0 ? openTracks(listed, reading) : Promise.resolve([]);
}

/** Reads the audio streams of each link of a chain. */
export async function* readOgg(reader: ByteReader, reading: Reading): AsyncGenerator<Demuxed> {
  let streams: LogicalStream[] = [];
  let firstPages: OggPage[] = [];
  let serials = new Set<number>();
  let links = 0;
  for await (const page of readPages(reader, reading)) {
    if (page.isFirst) {
      if (firstPages.push(page) > MAX_STREAMS) throw damaged('it opens too many streams');
      continue;
    }
    if (firstPages.length > 0) {
      for (const stream of streams) stream.finish();
      streams = await openStreams(firstPages, reading);
      for (const first of firstPages) streams.find(isOf(first))?.push(first);
      serials = new Set(firstPages.map(({ serial }) => serial));
      firstPages = [];
      if (streams.length > 0) {
        links++;
        yield { tracks: streams.map(({ mapping }) => mapping) };
      }
    }
    if (!serials.has(page.serial)) reading.reportDamage('an Ogg stream lacks its first page');
    const track = streams.findIndex(isOf(page));
    const run = streams[track]?.push(page);
    if (!run) continue;
    // In a broadcast, granules count from when the station began.
    const isBroadcast = serials.size === 1 && (links > 1 || streams[track].joinedLate);
    yield isBroadcast ? run : { ...run, track };
  }
  for (const stream of streams) stream.finish();
  if (firstPages.length > 0) reading.reportDamage('it ends too early');
  if (links === 0 && firstPages.length === 0) throw noAudioTrack();
}

function isOf(page: OggPage): (stream: LogicalStream) => boolean {
  return ({ serial }) => serial === page.serial;
}
