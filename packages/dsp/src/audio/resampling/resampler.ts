import { join } from '../../join.js';
import { WORKING_RATE, type Stage } from '../../stage.js';
import { checkSampleRate } from '../limits.js';
import { PolyphaseFilter } from './filter.js';

const MAX_CACHED_FILTERS = 8;
/** Designing a filter takes longer than running it over a short clip. */
const filters = new Map<string, PolyphaseFilter>();

function filterFor(fromRate: number, toRate: number): PolyphaseFilter {
  const key = `${fromRate}/${toRate}`;
  const filter = filters.get(key) ?? new PolyphaseFilter(fromRate, toRate);
  if (filters.size >= MAX_CACHED_FILTERS) filters.clear();
  filters.set(key, filter);
  return filter;
}

/**
 * Changes the sample rate of one channel, without shifting it in time. From `n` samples come
 * `ceil(n * toRate / fromRate)`. At equal rates the samples pass unchanged.
 */
export class Resampler implements Stage<Float32Array, Float32Array> {
  private readonly filter: PolyphaseFilter | undefined;
  /** The inputs that later outputs still need. Silence stands before the first. */
  private history: Float32Array;
  /** Where the next output starts to read `history`, in `1 / filter.up` of a sample. */
  private position = 0;

  constructor(fromRate: number, toRate: number = WORKING_RATE) {
    checkSampleRate(fromRate);
    checkSampleRate(toRate);
    if (fromRate !== toRate) this.filter = filterFor(fromRate, toRate);
    this.history = new Float32Array(this.filter?.lead ?? 0);
  }

  push(samples: Float32Array): Float32Array {
    if (!this.filter) return samples.slice();
    const { up, down, taps } = this.filter;
    const input = join(Float32Array, [this.history, samples]);
    const count = Math.ceil(((input.length - taps + 1) * up - this.position) / down);
    const output = new Float32Array(Math.max(0, count));
    this.filter.apply(input, this.position, output);
    const next = this.position + output.length * down;
    this.history = input.slice(Math.floor(next / up));
    this.position = next % up;
    return output;
  }

  finish(): Float32Array {
    return this.push(new Float32Array(this.filter ? this.filter.taps - 1 - this.filter.lead : 0));
  }
}
