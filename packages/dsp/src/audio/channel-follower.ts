import { join } from '../join.js';
import type { Stage } from '../stage.js';

const BLOCK_SECONDS = 0.02;
/** The quietest of this many blocks is a channel's noise floor. */
const FLOOR_BLOCKS = 75;
/** Steady noise stays within this factor of its floor. */
const FLOOR_MARGIN = 4;
/** What is left of a channel's activity after one block, so that it rides over short pauses. */
const RELEASE = 0.5;
/** Another channel takes over when it is this many times as active. */
const TAKEOVER = 4;
/** The power of -90 dBFS. Even a steady sound counts this much, so that it beats silence. */
const FAINTEST_POWER = 1e-9;

function variance(samples: Float32Array, from: number, to: number): number {
  let sum = 0;
  let squares = 0;
  for (let i = from; i < to; i++) {
    sum += samples[i];
    squares += samples[i] * samples[i];
  }
  const mean = sum / (to - from);
  return Math.max(0, squares / (to - from) - mean * mean);
}

/** How far one channel's power stands above its own noise floor. */
class ActivityDetector {
  activity = 0;
  private readonly recent = new Float64Array(FLOOR_BLOCKS).fill(Infinity);
  private blocks = 0;

  update(power: number): void {
    this.recent[this.blocks++ % FLOOR_BLOCKS] = power;
    let floor = power;
    for (let i = 0; i < FLOOR_BLOCKS; i++) floor = Math.min(floor, this.recent[i]);
    this.activity = Math.max(
      power - FLOOR_MARGIN * floor,
      Math.min(power, FAINTEST_POWER),
      this.activity * RELEASE,
    );
  }
}

/**
 * Makes one channel of several by following whichever is active. Adding them up would cancel
 * opposite phases, colour a voice that reaches two microphones at different times, and bury a
 * quiet caller under the other line's hiss.
 *
 * @example
 * const follower = new ChannelFollower(2, WORKING_RATE);
 * const mono = joinSamples([follower.push([left, right]), follower.finish()]);
 */
export class ChannelFollower implements Stage<Float32Array[], Float32Array> {
  private readonly blockLength: number;
  private readonly detectors: ActivityDetector[];
  private pending: Float32Array[];
  private current = 0;

  constructor(channels: number, sampleRate: number) {
    this.blockLength = Math.round(BLOCK_SECONDS * sampleRate);
    this.detectors = Array.from({ length: channels }, () => new ActivityDetector());
    this.pending = this.detectors.map(() => new Float32Array());
  }

  push(samples: Float32Array[]): Float32Array {
    const channels = samples.map((next, i) => join(Float32Array, [this.pending[i], next]));
    const { length } = channels[0];
    const mono = new Float32Array(length - (length % this.blockLength));
    for (let from = 0; from < mono.length; from += this.blockLength) {
      this.followBlock(channels, from, from + this.blockLength, mono);
    }
    this.pending = channels.map((channel) => channel.slice(mono.length));
    return mono;
  }

  finish(): Float32Array {
    return this.pending[this.current];
  }

  private followBlock(
    channels: Float32Array[],
    from: number,
    to: number,
    mono: Float32Array,
  ): void {
    const { detectors, current: previous } = this;
    let busiest = 0;
    detectors.forEach((detector, i) => {
      detector.update(variance(channels[i], from, to));
      if (detector.activity > detectors[busiest].activity) busiest = i;
    });
    if (detectors[busiest].activity > TAKEOVER * detectors[previous].activity) {
      this.current = busiest;
    }

    const [leaving, entering] = [channels[previous], channels[this.current]];
    mono.set(entering.subarray(from, to), from);
    if (leaving === entering) return;
    const fade = (to - from) >> 2;
    for (let i = 0; i < fade; i++) {
      mono[from + i] += (leaving[from + i] - entering[from + i]) * (1 - i / fade);
    }
  }
}
