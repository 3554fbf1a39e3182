import { join } from '../join.js';
import { workspace, type Workspace } from '../kernel.js';
import { WORKING_RATE, type Stage } from '../stage.js';
import { checkSampleRate } from './limits.js';

// A Kaiser-windowed sinc with the parameters of ffmpeg's default resampler, so that a recording
// gives the same features whether or not it was converted beforehand.
const ZERO_CROSSINGS = 32;
const CUTOFF = 0.97;
const KAISER_BETA = 9;
/** Positions per sample of the lower rate. All the usual rates need fewer, and are exact. */
const MAX_PHASES = 2048;
/** The kernel multiplies this many taps at a time. */
const LANES = 16;
const BATCH_INPUTS = 16_384;

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}

/** The modified Bessel function of the first kind and order 0, by its power series. */
function besselI0(x: number): number {
  let sum = 1;
  for (let k = 1, term = 1; term > 1e-10 * sum; k++) {
    term *= (x * x) / (4 * k * k);
    sum += term;
  }
  return sum;
}

/** A polyphase low-pass filter. It holds no state of a signal, so streams can share it. */
class PolyphaseFilter {
  /** Output `n` lies at input `n * down / up`. */
  readonly up: number;
  readonly down: number;
  /** The inputs that each output reads, of which `lead` come before its own position. */
  readonly taps: number;
  readonly lead: number;
  private readonly phases: number;
  private readonly space: Workspace<Record<'coefficients' | 'inputs' | 'outputs', Float32Array>>;

  constructor(fromRate: number, toRate: number) {
    const divisor = greatestCommonDivisor(fromRate, toRate);
    this.up = toRate / divisor;
    this.down = fromRate / divisor;
    const bandwidth = Math.min(1, (CUTOFF * toRate) / fromRate);
    const halfWidth = Math.ceil(ZERO_CROSSINGS / bandwidth / 2);
    this.lead = halfWidth - 1;
    this.taps = LANES * Math.ceil((2 * halfWidth) / LANES);
    this.phases = Math.min(this.up, Math.ceil(MAX_PHASES * bandwidth));

    const coefficients = new Float32Array(this.phases * this.taps);
    for (let phase = 0; phase < this.phases; phase++) {
      coefficients.set(windowedSinc(halfWidth, bandwidth, phase / this.phases), phase * this.taps);
    }
    this.space = workspace({
      coefficients,
      inputs: new Float32Array(BATCH_INPUTS + this.taps),
      outputs: new Float32Array(Math.ceil((BATCH_INPUTS * this.up) / this.down)),
    });
  }

  /** Fills `output`. Its first sample reads `input` from `position / up` on. */
  apply(input: Float32Array, position: number, output: Float32Array): void {
    const { up, down, taps, phases } = this;
    const { kernel, inputs, outputs } = this.space;
    const batch = outputs.length - 1;
    for (let done = 0; done < output.length; done += batch) {
      const count = Math.min(batch, output.length - done);
      const at = position + done * down;
      const first = Math.floor(at / up);
      inputs.set(input.subarray(first, first + inputs.length));
      const [from, to] = [inputs.byteOffset, outputs.byteOffset];
      kernel.convolve(from, to, count, taps, phases, up, down, at % up);
      output.set(outputs.subarray(0, count), done);
    }
  }
}

/** The taps for an output that lies `fraction` of a sample after an input, with unit gain at 0 Hz. */
function windowedSinc(halfWidth: number, bandwidth: number, fraction: number): Float64Array {
  const taps = new Float64Array(2 * halfWidth).map((_, tap) => {
    const distance = tap - (halfWidth - 1) - fraction;
    const angle = Math.PI * bandwidth * distance;
    const window = besselI0(KAISER_BETA * Math.sqrt(1 - (distance / halfWidth) ** 2));
    return window * (angle === 0 ? 1 : Math.sin(angle) / angle);
  });
  const gain = taps.reduce((sum, tap) => sum + tap);
  return taps.map((tap) => tap / gain);
}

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
 *
 * @example
 * const resampler = new Resampler(48_000);
 * const samples = joinSamples([resampler.push(microphone), resampler.finish()]);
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
