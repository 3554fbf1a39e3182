import { bigEndian, viewOf } from '../bytes/fields.js';
import type { ByteReader } from '../bytes/reader.js';
import { damaged } from '../errors.js';
import type { Demuxed, PacketRun, Reading } from './container.js';
import {
  childrenOf,
  ELEMENT,
  integerAt,
  integerWidth,
  MAX_HEADER_BYTES,
  peekHeader,
  unlace,
  type ElementHeader,
} from './ebml.js';
import { parseTracks, type AudioTrack } from './matroska-track.js';

/** What else may stand among the clusters. Any other identifier there means that we are lost. */
const IGNORED = new Set([
  0x114d9b74, 0x1c53bb6b, 0x1941a469, 0x1043a770, 0x1254c367, 0xec, 0xbf, 0x5854, 0xa7, 0xab, 0xa2,
  0x75a1, 0x9b, 0xfa, 0xfb, 0xfd, 0xa4, 0x75a2, 0x8e, 0xc8,
]);
const KNOWN = new Set([...Object.values(ELEMENT), ...IGNORED]);

/**
 * Walks the elements in one pass, without waiting for the end of a cluster: a browser writes
 * clusters of unknown size that last many seconds.
 */
class MatroskaWalker {
  private tracks: AudioTrack[] | undefined;
  private secondsPerTick = 1e-3;
  private clusterTicks = 0;
  private segmentEnd = Infinity;
  /** Where the open segment, cluster and block group end, as far as their sizes are known. */
  private ends: number[] = [];

  constructor(
    private readonly reader: ByteReader,
    private readonly reading: Reading,
  ) {}

  async *walk(): AsyncGenerator<Demuxed> {
    const { reader, reading } = this;
    while (!(await reader.atEnd())) {
      const header = await peekHeader(reader);
      const limit = this.ends.at(-1) ?? Infinity;
      const size = header?.size === Infinity ? 0 : (header?.size ?? 0);
      if (!header && this.endsLikeRecording()) break;
      if (!header || !KNOWN.has(header.id) || reader.position + header.headerBytes + size > limit) {
        await this.resynchronize();
        continue;
      }
      if (header.id === ELEMENT.cluster && !this.tracks) yield await this.findLateTracks();
      reader.take(header.headerBytes);
      const run = await this.visit(header);
      if (run) yield run;
      while (reader.position >= (this.ends.at(-1) ?? Infinity)) this.ends.pop();
      // Whatever follows a complete segment is litter, unless it is another file.
      const isComplete = reader.position === this.segmentEnd;
      if (isComplete && (await peekHeader(reader))?.id !== ELEMENT.ebml) break;
    }
    if (this.ends.length > 0 || !this.tracks) reading.reportDamage('it ends too early');
  }

  private async visit({ id, size }: ElementHeader): Promise<Demuxed | undefined> {
    const { reader } = this;
    switch (id) {
      case ELEMENT.segment:
      case ELEMENT.cluster:
      case ELEMENT.blockGroup:
        if (id === ELEMENT.segment) {
          this.segmentEnd = reader.position + size;
          this.tracks = undefined;
        }
        if (size < Infinity) this.ends.push(reader.position + size);
        return undefined;
      case ELEMENT.info: {
        const scale = new Map(childrenOf(await reader.read(size))).get(ELEMENT.timestampScale);
        if (scale) this.secondsPerTick = bigEndian(scale) / 1e9;
        return undefined;
      }
      case ELEMENT.tracks: {
        const body = await reader.read(size);
        if (this.tracks) return undefined;
        this.tracks = await parseTracks(body, this.reading);
        return { tracks: this.tracks };
      }
      case ELEMENT.timestamp:
        this.clusterTicks = bigEndian(await reader.read(size));
        return undefined;
      case ELEMENT.block:
      case ELEMENT.simpleBlock:
        return this.parseBlock(await reader.read(size));
      default:
        if (!(await reader.skip(size))) throw damaged('it ends too early');
        return undefined;
    }
  }

  /** Chromium hands over a recording's chunks once the next block or cluster has begun. */
  private endsLikeRecording(): boolean {
    const { buffered } = this.reader;
    const starts = [ELEMENT.simpleBlock, ELEMENT.blockGroup, ELEMENT.cluster >> 24];
    return (
      this.ends.length === 0 && buffered.length < MAX_HEADER_BYTES && starts.includes(buffered[0])
    );
  }

  /** Looks beyond the clusters for the description of the tracks, and comes back. */
  private async findLateTracks(): Promise<Demuxed> {
    const { reader } = this;
    const { position } = reader;
    await reader.makeSeekable();
    let list: Demuxed | undefined;
    for (let header; (header = await peekHeader(reader)) && header.id !== ELEMENT.ebml;) {
      reader.take(header.headerBytes);
      if (header.id === ELEMENT.tracks || header.id === ELEMENT.info) {
        list = (await this.visit(header)) ?? list;
      } else if (header.size < Infinity) {
        await reader.skip(header.size);
      }
    }
    if (!list) throw damaged('it has no description of its tracks');
    reader.seek(position);
    await reader.fill(MAX_HEADER_BYTES);
    return list;
  }

  private parseBlock(block: Uint8Array): PacketRun | undefined {
    if (!this.tracks) throw damaged('its audio comes before any description of it');
    const track = this.tracks.findIndex(({ number }) => number === integerAt(block, 0));
    if (track < 0) return undefined;
    const offset = integerWidth(block[0]);
    const ticks = this.clusterTicks + viewOf(block).getInt16(offset);
    const packets = unlace(block.subarray(offset + 3), (block[offset + 2] >> 1) & 3);
    return { track, codec: this.tracks[track].codec, packets, time: ticks * this.secondsPerTick };
  }

  private async resynchronize(): Promise<void> {
    const { reader } = this;
    this.reading.reportDamage(`there is no Matroska element at byte ${reader.position}`);
    this.ends = [];
    reader.take(1);
    await reader.skipUntil(4, (bytes, offset) => bigEndian(bytes, offset, 4) === ELEMENT.cluster);
  }
}

/** Matroska, and its subset WebM. */
export function readMatroska(reader: ByteReader, reading: Reading): AsyncGenerator<Demuxed> {
  return new MatroskaWalker(reader, reading).walk();
}
