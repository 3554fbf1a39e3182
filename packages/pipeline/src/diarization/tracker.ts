import { WORKING_RATE, type ChannelChunk } from '@whospoke/dsp';
import pLimit from 'p-limit';
import { timelineOf, type Timeline, type TrackEvent, type VoiceTurn } from '../core/timeline.js';
import { CrosstalkGate, mixed } from './crosstalk.js';
import type { Settings } from './options.js';

/** Decides who speaks when, in channels that each hold sounds of their own. */
export interface Engine {
  /** Those that have ended. */
  readonly turns: readonly VoiceTurn[];
  /** Takes over the next samples of each channel. The number of channels never falls. */
  push(channels: readonly Float32Array[]): Promise<TrackEvent[]>;
  finish(): Promise<TrackEvent[]>;
}

/** A long chunk, or the silence of a gap, goes through this much at a time. */
const MOST_SAMPLES = 10 * WORKING_RATE;

/**
 * Who speaks when: push samples at the working rate, in chunks of any size, and get events.
 *
 * @example
 * const tracker = await recognizer.tracker({ live: true });
 * for await (const samples of microphone) (await tracker.push(samples)).forEach(show);
 * (await tracker.finish()).forEach(show);
 */
export class Tracker {
  private readonly inTurn = pLimit(1);
  private gate?: CrosstalkGate;
  /** The place of the next sample on the recording's clock. */
  private offset: number;

  /** @internal */
  constructor(
    private readonly engine: Engine,
    private readonly method: string,
    private readonly settings: Settings,
  ) {
    this.offset = settings.offset;
    // What is drawn from the samples must begin where the timeline's clock does.
    for (let at = 0; settings.onSamples && at < this.offset; at += MOST_SAMPLES) {
      settings.onSamples(new Float32Array(Math.min(MOST_SAMPLES, this.offset - at)));
    }
  }

  /** Takes mono samples, or a chunk as `readChannels` gives it. The caller may reuse them at once. */
  push(
    audio: Float32Array | (Partial<ChannelChunk> & Pick<ChannelChunk, 'channels'>),
  ): Promise<TrackEvent[]> {
    const { channels, offset = 0 } = 'channels' in audio ? audio : { channels: [audio] };
    const copies = channels.map((samples) => samples.slice());
    return this.inTurn(async () => [
      ...(await this.hear([], offset - this.offset)),
      ...(await this.hear(copies, copies[0].length)),
    ]);
  }

  /** The remaining events, the last of which is the summary. */
  finish(): Promise<TrackEvent[]> {
    return this.inTurn(async () => [
      ...(await this.closeGate()),
      ...(await this.engine.finish()),
      { type: 'summary', ...this.timeline() },
    ]);
  }

  /** The turns that have ended so far. */
  timeline(): Timeline {
    return timelineOf(this.engine.turns, this.offset / WORKING_RATE, this.method);
  }

  /** A channel that is not given is silent. */
  private async hear(given: readonly Float32Array[], length: number): Promise<TrackEvent[]> {
    const events: TrackEvent[][] = [];
    if (!this.gate || given.length > this.gate.channels) {
      events.push(await this.closeGate());
      this.gate = new CrosstalkGate(Math.max(1, given.length), !this.settings.live);
    }
    for (let at = 0; at < length; at += MOST_SAMPLES) {
      this.settings.signal?.throwIfAborted();
      const size = Math.min(MOST_SAMPLES, length - at);
      const channels = Array.from(
        { length: this.gate.channels },
        (_, i) => given[i]?.subarray(at, at + size) ?? new Float32Array(size),
      );
      this.offset += size;
      events.push(await this.pass(this.gate.push(channels)));
    }
    return events.flat();
  }

  private async closeGate(): Promise<TrackEvent[]> {
    return this.gate ? this.pass(this.gate.finish()) : [];
  }

  private pass(channels: readonly Float32Array[]): Promise<TrackEvent[]> {
    this.settings.onSamples?.(mixed(channels));
    return this.engine.push(channels);
  }
}
