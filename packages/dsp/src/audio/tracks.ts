import type { Demuxed, Reading, TrackFormat } from './containers/container.js';
import { Converter } from './converter.js';
import { AUDIO_LIMITS, checkChannels, checkSampleRate } from './limits.js';
import type { ChannelChunk, TimedAudio } from './source.js';
import { TrackDecoder } from './track-decoder.js';

/** Once this much of one track waits for another, the other is taken to be silent. */
const MAX_WAIT_SECONDS = 30;

const endOf = ({ offset, channels }: ChannelChunk): number => offset + channels[0].length;

/** The samples of one track that wait for those of the others. */
class TrackQueue {
  readonly chunks: ChannelChunk[] = [];
  /** Nothing more will come before this sample. */
  end = 0;
  heldSamples = 0;

  constructor(
    readonly converter: Converter,
    private width: number,
  ) {}

  add(chunk: ChannelChunk): void {
    this.width = Math.max(this.width, chunk.channels.length);
    this.end = endOf(chunk);
    this.heldSamples += chunk.channels[0].length;
    if (this.end > chunk.offset) this.chunks.push(chunk);
  }

  /** The next sample after `from` at which a chunk starts or ends. */
  nextEdge(from: number): number {
    const head = this.chunks.at(0);
    if (!head) return Infinity;
    return head.offset > from ? head.offset : endOf(head);
  }

  /** Takes a stretch that crosses no edge. */
  take(from: number, to: number): Float32Array[] {
    const head = this.chunks.at(0);
    const present = head?.offset === from ? head.channels : [];
    if (head?.offset === from) {
      const rest = { offset: to, channels: present.map((one) => one.subarray(to - from)) };
      if (to < endOf(head)) this.chunks[0] = rest;
      else this.chunks.shift();
      this.heldSamples -= to - from;
    }
    return Array.from(
      { length: this.width },
      (_, i) => present.at(i)?.subarray(0, to - from) ?? new Float32Array(to - from),
    );
  }
}

/** Sets the channels of several tracks side by side, at the highest of their rates. */
class TrackAligner {
  private readonly sampleRate: number;
  private readonly queues: TrackQueue[];
  private cursor = 0;

  constructor(
    tracks: readonly TrackFormat[],
    private readonly reading: Reading,
  ) {
    this.sampleRate = Math.max(...tracks.map(({ sampleRate }) => sampleRate));
    checkSampleRate(this.sampleRate);
    checkChannels(tracks.reduce((sum, { channels }) => sum + channels, 0));
    this.queues = tracks.map(
      ({ channels }) => new TrackQueue(new Converter(this.sampleRate), channels),
    );
  }

  *push(track: number, block: TimedAudio): Generator<TimedAudio> {
    const { queues } = this;
    this.enqueue(queues[track], queues[track].converter.push(block));
    yield* this.drain(Math.min(...queues.map(({ end }) => end)));
    while (queues[track].heldSamples > MAX_WAIT_SECONDS * this.sampleRate) {
      yield* this.drain(endOf(queues[track].chunks[0]));
    }
  }

  *finish(): Generator<TimedAudio> {
    for (const queue of this.queues) this.enqueue(queue, queue.converter.finish());
    yield* this.drain(Infinity);
  }

  private enqueue(queue: TrackQueue, chunks: ChannelChunk[]): void {
    for (const { offset, channels } of chunks) {
      const late = Math.max(0, this.cursor - offset);
      // A resampler holds back a few samples until it learns that its track has paused or ended.
      if (Math.min(late, channels[0].length) > this.sampleRate / 100) {
        this.reading.reportDamage(`its tracks are stored over ${MAX_WAIT_SECONDS} s apart`);
      }
      queue.add({ offset: offset + late, channels: channels.map((one) => one.subarray(late)) });
    }
  }

  private *drain(until: number): Generator<TimedAudio> {
    const { queues, sampleRate } = this;
    for (;;) {
      const from = Math.min(...queues.map(({ chunks }) => chunks.at(0)?.offset ?? Infinity));
      if (from >= until) return;
      const to = Math.min(until, ...queues.map((queue) => queue.nextEdge(from)));
      this.cursor = to;
      const samples = queues.flatMap((queue) => queue.take(from, to));
      yield { samples, sampleRate, time: from / sampleRate };
    }
  }
}

/** Decodes what a container yields into one run of blocks, with the channels of every track. */
export class Tracks {
  private decoders: TrackDecoder[];
  private aligner: TrackAligner | undefined;
  /** The player's time at which the present list of tracks began. */
  private start = 0;
  private origin: number | undefined;

  constructor(private readonly reading: Reading) {
    this.decoders = [new TrackDecoder(reading, 0)];
  }

  async *push(next: Demuxed): AsyncGenerator<TimedAudio> {
    if ('tracks' in next) return yield* this.open(next.tracks);
    const { track = 0, time = next.timeAfter ?? 0 } = next;
    // A capture of a broadcast may carry the date, which is no place in the recording.
    this.origin ??= time > AUDIO_LIMITS.seconds ? this.start - time : this.start;
    const origin = next.track === undefined ? undefined : this.origin;
    for await (const block of this.decoders[track].decode(next, origin)) {
      if (this.aligner) yield* this.aligner.push(track, block);
      else yield block;
    }
  }

  /** What still waits for another track. */
  *finish(): Generator<TimedAudio> {
    if (this.aligner) yield* this.aligner.finish();
  }

  free(): void {
    for (const decoder of this.decoders) decoder.free();
  }

  private *open(tracks: readonly TrackFormat[]): Generator<TimedAudio> {
    yield* this.finish();
    this.free();
    this.start = Math.max(...this.decoders.map(({ end }) => end));
    this.origin = undefined;
    this.decoders = tracks.map(() => new TrackDecoder(this.reading, this.start));
    this.aligner = tracks.length > 1 ? new TrackAligner(tracks, this.reading) : undefined;
  }
}
