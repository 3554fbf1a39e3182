import FFT from 'fft.js';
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
  /** Halved, which saves the halving when even and odd samples' spectra are told apart. */
  private readonly window: Float64Array;
  /** e^(-2πik/N), real and imaginary parts in turn. */
  private readonly twiddles: Float64Array;
  // fft.js slows down for good once it has seen a second kind of array.
  private readonly frame: Float64Array;
  private readonly packed: Float64Array;
  private readonly power: Float32Array;

  constructor(window: WindowName, length: number, fftSize: number) {
    this.fft = new FFT(fftSize / 2);
    this.window = windowOf(window, length).map((weight) => weight / 2);
    this.twiddles = new Float64Array(fftSize / 2 + 2).map((_, i) =>
      (i % 2 === 0 ? Math.cos : Math.sin)((-2 * Math.PI * (i >> 1)) / fftSize),
    );
    this.frame = new Float64Array(fftSize);
    this.packed = new Float64Array(fftSize);
    this.power = new Float32Array(fftSize / 2 + 1);
  }

  /** Bins 0 to N/2 of the frame at `offset`. The next call overwrites them. */
  of(samples: Float32Array, offset: number): Float32Array {
    this.applyWindow(samples, offset);
    this.fft.transform(this.packed, this.frame);
    this.unpackPower();
    return this.power;
  }

  private applyWindow(samples: Float32Array, offset: number): void {
    const { frame, window } = this;
    const length = window.length;
    const mean = sumOf(samples, offset, offset + length) / length;
    let n = 0;
    for (let at = offset; n + 3 < length; n += 4, at += 4) {
      frame[n] = (samples[at] - mean) * window[n];
      frame[n + 1] = (samples[at + 1] - mean) * window[n + 1];
      frame[n + 2] = (samples[at + 2] - mean) * window[n + 2];
      frame[n + 3] = (samples[at + 3] - mean) * window[n + 3];
    }
    for (; n < length; n++) frame[n] = (samples[offset + n] - mean) * window[n];
  }

  /** With E and O the spectra of the even and odd samples, X[k] = E + wO and X[N/2-k]* = E - wO. */
  private unpackPower(): void {
    const { packed, power, twiddles } = this;
    const size = packed.length;
    power[0] = 4 * (packed[0] + packed[1]) ** 2;
    power[size >> 1] = 4 * (packed[0] - packed[1]) ** 2;
    for (let low = 2, high = size - 2; low <= high; low += 2, high -= 2) {
      const evenRe = packed[low] + packed[high];
      const evenIm = packed[low + 1] - packed[high + 1];
      const oddRe = packed[low + 1] + packed[high + 1];
      const oddIm = packed[high] - packed[low];
      const turnedRe = oddRe * twiddles[low] - oddIm * twiddles[low + 1];
      const turnedIm = oddRe * twiddles[low + 1] + oddIm * twiddles[low];
      power[low >> 1] = squaredNorm(evenRe + turnedRe, evenIm + turnedIm);
      power[high >> 1] = squaredNorm(evenRe - turnedRe, evenIm - turnedIm);
    }
  }
}

const squaredNorm = (re: number, im: number): number => re * re + im * im;

/** Four at a time, so that few additions wait for the one before. */
function sumOf(values: Float32Array, start: number, end: number): number {
  let sum = 0;
  let i = start;
  for (; i + 3 < end; i += 4) sum += values[i] + values[i + 1] + (values[i + 2] + values[i + 3]);
  for (; i < end; i++) sum += values[i];
  return sum;
}

export type { Periodogram };

export const periodogramFor = memoize(
  (window: WindowName, length: number, fftSize: number) => new Periodogram(window, length, fftSize),
);
