import { workspace, type Workspace } from '../kernel.js';
import type { Matrix, Stage } from '../stage.js';
import {
  frameLayout,
  Framer,
  windowOf,
  type FrameLayout,
  type FrameRun,
  type FrameSettings,
  type WindowName,
} from './framer.js';
import { memoize } from './memoize.js';
import { BLOCK_ROWS, zeroRows } from './rows.js';

/** Frames that the kernel transforms side by side. */
const LANES = 2;

function reverseBits(value: number, count: number): number {
  let reversed = 0;
  for (let bit = 1; bit < count; bit *= 2) reversed = 2 * reversed + (value & bit ? 1 : 0);
  return reversed;
}

/**
 * The power spectrum |X[k]|² of each windowed frame, less its mean.
 *
 * The N real samples go through the FFT as N/2 complex ones, z[n] = x[2n] + i x[2n+1].
 */
class Periodogram {
  /** From 0 Hz to half the rate. */
  readonly bins: number;
  private readonly space: Workspace<
    Record<'input' | 'powers', Float32Array> &
      Record<'weights' | 'twiddles' | 'lanes', Float64Array> & { places: Uint32Array }
  >;

  constructor(
    window: WindowName,
    private readonly layout: FrameLayout,
    private readonly preemphasis: number,
  ) {
    const { length, hop, fftSize } = layout;
    this.bins = fftSize / 2 + 1;
    this.space = workspace({
      input: new Float32Array((BLOCK_ROWS - 1) * hop + length),
      // Halved, which saves the halving when even and odd samples' spectra are told apart.
      weights: windowOf(window, length).map((weight) => weight / 2),
      twiddles: new Float64Array(2 * fftSize).map((_, i) =>
        (i % 2 ? Math.sin : Math.cos)((-2 * Math.PI * (i >> 1)) / fftSize),
      ),
      places: new Uint32Array(this.bins).map((_, k) => reverseBits(k, fftSize / 2)),
      lanes: new Float64Array(LANES * fftSize),
      powers: new Float32Array(BLOCK_ROWS * this.bins),
    });
  }

  /** The spectra of up to `BLOCK_ROWS` frames, from frame `first` on. The next call overwrites them. */
  of({ frames, samples }: FrameRun, first: number): Matrix {
    const { bins, layout, preemphasis } = this;
    const { length, hop, fftSize } = layout;
    const { kernel, input, weights, twiddles, places, lanes, powers } = this.space;
    const rows = Math.min(BLOCK_ROWS, frames - first);
    input.set(samples.subarray(first * hop, first * hop + input.length));
    for (let row = 0; row < rows; row += LANES) {
      const from = input.byteOffset + row * hop * input.BYTES_PER_ELEMENT;
      const to = powers.byteOffset + row * bins * powers.BYTES_PER_ELEMENT;
      const z = lanes.byteOffset;
      kernel.window(from, hop, length, fftSize, preemphasis, weights.byteOffset, z);
      kernel.fft(z, fftSize / 2, twiddles.byteOffset);
      kernel.unpackPower(z, fftSize / 2, twiddles.byteOffset, places.byteOffset, to);
    }
    return { rows, columns: bins, data: powers.subarray(0, rows * bins) };
  }
}

const periodogramFor = memoize(
  (window: WindowName, frameMs: number, hopMs: number, preemphasis: number) =>
    new Periodogram(window, frameLayout({ window, frameMs, hopMs }), preemphasis),
);

/**
 * Samples at the working rate to one row per frame: the power of each of the FFT's bins.
 *
 * @example
 * const powers = runStage(new Spectrogram({ frameMs: 25, hopMs: 10, window: 'hann' }), samples);
 */
export class Spectrogram implements Stage<Float32Array, Matrix> {
  private readonly framer: Framer;
  private readonly periodogram: Periodogram;

  constructor(settings: FrameSettings) {
    const { window, frameMs, hopMs, preemphasis = 0, snipEdges } = settings;
    this.framer = new Framer(frameLayout(settings), snipEdges);
    this.periodogram = periodogramFor(window, frameMs, hopMs, preemphasis);
  }

  push(samples: Float32Array): Matrix {
    return this.powersOf(this.framer.push(samples));
  }

  finish(): Matrix {
    return this.powersOf(this.framer.finish());
  }

  protected get columns(): number {
    return this.periodogram.bins;
  }

  /** What is kept of a block of spectra, while that is still in the processor's cache. */
  protected reduce(spectra: Matrix): Float32Array {
    return spectra.data;
  }

  private powersOf(run: FrameRun): Matrix {
    const powers = zeroRows(run.frames, this.columns);
    for (let first = 0; first < run.frames; first += BLOCK_ROWS) {
      powers.data.set(this.reduce(this.periodogram.of(run, first)), first * powers.columns);
    }
    return powers;
  }
}
