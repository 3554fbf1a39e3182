import { ChannelFollower } from './channel-follower.js';
import { Resampler } from './resampler.js';
import { secondsOf, type ChannelChunk, type TimedAudio } from './source.js';

/** Blocks that lie closer than this follow each other: the rest is rounding. */
export const ROUNDING_SECONDS = 0.01;

/** Brings blocks to one rate, and to the active channel if asked. It starts anew after a gap. */
export class Converter {
  private last: TimedAudio | undefined;
  private follower: ChannelFollower | undefined;
  private resamplers: Resampler[] = [];
  private offset = 0;

  constructor(
    private readonly sampleRate: number,
    private readonly toMono = false,
  ) {}

  push(block: TimedAudio): ChannelChunk[] {
    const { last } = this;
    const { samples, sampleRate, time } = block;
    const followsGap = !last || time - last.time - secondsOf(last) > ROUNDING_SECONDS;
    const chunks: ChannelChunk[] = [];
    if (followsGap || sampleRate !== last.sampleRate || samples.length !== last.samples.length) {
      chunks.push(...this.finish());
      if (followsGap) this.offset = Math.max(this.offset, Math.round(time * this.sampleRate));
      const follows = this.toMono && samples.length > 1;
      this.follower = follows ? new ChannelFollower(samples.length, sampleRate) : undefined;
      const length = sampleRate === this.sampleRate ? 0 : follows ? 1 : samples.length;
      this.resamplers = Array.from({ length }, () => new Resampler(sampleRate, this.sampleRate));
    }
    this.last = block;
    return [...chunks, this.resample(this.follower ? [this.follower.push(samples)] : samples)];
  }

  finish(): ChannelChunk[] {
    const chunks = this.follower ? [this.resample([this.follower.finish()])] : [];
    if (this.resamplers.length === 0) return chunks;
    return [...chunks, this.place(this.resamplers.map((resampler) => resampler.finish()))];
  }

  private resample(channels: Float32Array[]): ChannelChunk {
    return this.place(channels.map((one, i) => this.resamplers.at(i)?.push(one) ?? one));
  }

  private place(channels: Float32Array[]): ChannelChunk {
    const { offset } = this;
    this.offset += channels[0].length;
    return { offset, channels };
  }
}
