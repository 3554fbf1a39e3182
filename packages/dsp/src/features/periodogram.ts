import FFT from 'fft.js';
import { workspace, type Workspace } from '../kernel.js';
import type { Matrix } from '../stage.js';
import type { FrameLayout, FrameRun } from './framer.js';
import { BLOCK_ROWS } from './rows.js';
import { windowOf, type WindowName } from './windows.js';

/**
 * The power spectrum |X[k]|² of each windowed frame, less its mean.
 *
 * The N real samples go through fft.js as N/2 complex ones, z[n] = x[2n] + i x[2n+1], which is
 * quicker than its real transform.
 */
export class Periodogram {
  /** From 0 Hz to half the rate. */
  readonly bins: number;
  private readonly fft: FFT;
  private readonly space: Workspace<
    Record<'input' | 'powers', Float32Array> &
      Record<'weights' | 'cosines' | 'sines' | 'frame' | 'packed', Float64Array>
  >;

  constructor(
    window: WindowName,
    private readonly layout: FrameLayout,
    private readonly preemphasis: number,
  ) {
    const { length, hop, fftSize } = layout;
    const angles = new Float64Array(fftSize / 4).map((_, k) => (-2 * Math.PI * (k + 1)) / fftSize);
    this.bins = fftSize / 2 + 1;
    this.fft = new FFT(fftSize / 2);
    this.space = workspace({
      input: new Float32Array((BLOCK_ROWS - 1) * hop + length),
      // Halved, which saves the halving when even and odd samples' spectra are told apart.
      weights: windowOf(window, length).map((weight) => weight / 2),
      cosines: angles.map(Math.cos),
      sines: angles.map(Math.sin),
      // fft.js slows down for good once it has seen a second kind of array.
      frame: new Float64Array(fftSize),
      packed: new Float64Array(fftSize),
      powers: new Float32Array(BLOCK_ROWS * this.bins),
    });
  }

  /** The spectra of up to `BLOCK_ROWS` frames, from frame `first` on. The next call overwrites them. */
  of({ frames, samples }: FrameRun, first: number): Matrix {
    const { fft, bins, layout } = this;
    const { kernel, input, weights, cosines, sines, frame, packed, powers } = this.space;
    const rows = Math.min(BLOCK_ROWS, frames - first);
    input.set(samples.subarray(first * layout.hop, first * layout.hop + input.length));
    for (let row = 0; row < rows; row++) {
      const from = input.byteOffset + row * layout.hop * input.BYTES_PER_ELEMENT;
      const to = powers.byteOffset + row * bins * powers.BYTES_PER_ELEMENT;
      kernel.window(from, layout.length, this.preemphasis, weights.byteOffset, frame.byteOffset);
      fft.transform(packed, frame);
      kernel.unpackPower(packed.byteOffset, fft.size, cosines.byteOffset, sines.byteOffset, to);
    }
    return { rows, columns: bins, data: powers.subarray(0, rows * bins) };
  }
}
