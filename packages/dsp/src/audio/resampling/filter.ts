import { workspace, type Workspace } from '../../kernel.js';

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
export class PolyphaseFilter {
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
