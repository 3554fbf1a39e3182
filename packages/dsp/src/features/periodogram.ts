import FFT from 'fft.js';
import { workspace, type Workspace } from '../kernel.js';
import { memoize } from './memoize.js';
import { windowOf, type WindowName } from './windows.js';

/**
 * The power spectrum |X[k]|² of one windowed frame, less its mean.
 *
 * The N real samples go through fft.js as N/2 complex ones, z[n] = x[2n] + i x[2n+1], which is
 * quicker than its real transform.
 */
class Periodogram {
  private readonly fft: FFT;
  private readonly space: Workspace<
    Record<'input' | 'power', Float32Array> &
      Record<'weights' | 'cosines' | 'sines' | 'frame' | 'packed', Float64Array>
  >;

  constructor(window: WindowName, length: number, fftSize: number) {
    const angles = new Float64Array(fftSize / 4).map((_, k) => (-2 * Math.PI * (k + 1)) / fftSize);
    this.fft = new FFT(fftSize / 2);
    this.space = workspace({
      input: new Float32Array(length),
      // Halved, which saves the halving when even and odd samples' spectra are told apart.
      weights: windowOf(window, length).map((weight) => weight / 2),
      cosines: angles.map(Math.cos),
      sines: angles.map(Math.sin),
      // fft.js slows down for good once it has seen a second kind of array.
      frame: new Float64Array(fftSize),
      packed: new Float64Array(fftSize),
      power: new Float32Array(fftSize / 2 + 1),
    });
  }

  /** Bins 0 to N/2 of the frame at `offset`. The next call overwrites them. */
  of(samples: Float32Array, offset: number): Float32Array {
    const { kernel, input, weights, cosines, sines, frame, packed, power } = this.space;
    input.set(samples.subarray(offset, offset + input.length));
    kernel.window(input.byteOffset, input.length, weights.byteOffset, frame.byteOffset);
    this.fft.transform(packed, frame);
    kernel.unpackPower(
      packed.byteOffset,
      this.fft.size,
      cosines.byteOffset,
      sines.byteOffset,
      power.byteOffset,
    );
    return power;
  }
}

export type { Periodogram };

export const periodogramFor = memoize(
  (window: WindowName, length: number, fftSize: number) => new Periodogram(window, length, fftSize),
);
