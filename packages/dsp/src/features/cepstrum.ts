import type { Matrix, Stage } from '../stage.js';
import { bitsOf, logOfBits } from './logarithm.js';
import { memoize } from './memoize.js';
import { zeroRows } from './rows.js';

export interface CepstrumSettings {
  readonly bands: number;
  /** How many to keep, c0 included; at most `bands`. */
  readonly coefficients: number;
}

/** Keeps the logarithm of silence finite. Far below the rounding noise of 16-bit audio. */
const [POWER_FLOOR_BITS] = bitsOf(Float32Array.of(1e-10));

/** Coefficients computed side by side, so that each band is loaded once for all of them. */
const BLOCK = 4;

/** The orthonormal DCT-II over the lower half of the bands, by block, band and coefficient. */
const cosinesFor = memoize((bands: number, coefficients: number) => {
  const half = Math.ceil(bands / 2);
  return new Float64Array(Math.ceil(coefficients / BLOCK) * half * BLOCK).map((_, i) => {
    const k = Math.floor(i / (half * BLOCK)) * BLOCK + (i % BLOCK);
    const band = Math.floor(i / BLOCK) % half;
    // The middle one of an odd number of bands is folded onto itself.
    const share = 2 * band + 1 === bands ? 0.5 : 1;
    const scale = Math.sqrt((k === 0 ? 1 : 2) / bands);
    return share * scale * Math.cos((Math.PI * k * (band + 0.5)) / bands);
  });
});

/**
 * Band powers to cepstra: the natural logarithm, then the orthonormal DCT-II. Loudness moves c0
 * alone. Rows are independent, so nothing is held back and one instance can serve many streams.
 *
 * @example
 * const cepstra = new Cepstrum({ bands: 20, coefficients: 13 }).push(powers);
 */
export class Cepstrum implements Stage<Matrix, Matrix> {
  private readonly bands: number;
  private readonly coefficients: number;
  private readonly cosines: Float64Array;
  /** The sum and the difference of each band's logarithm and its mirror band's, in turn. */
  private readonly folded: Float64Array;

  constructor({ bands, coefficients }: CepstrumSettings) {
    if (!(Number.isInteger(coefficients) && coefficients >= 1 && coefficients <= bands)) {
      throw new RangeError(`Cannot take ${coefficients} coefficients from ${bands} bands.`);
    }
    this.bands = bands;
    this.coefficients = coefficients;
    this.cosines = cosinesFor(bands, coefficients);
    this.folded = new Float64Array(2 * Math.ceil(bands / 2));
  }

  push(powers: Matrix): Matrix {
    if (powers.columns !== this.bands) {
      throw new RangeError(`This cepstrum takes ${this.bands} bands, not ${powers.columns}.`);
    }
    const cepstra = zeroRows(powers.rows, this.coefficients);
    const bits = bitsOf(powers.data);
    for (let row = 0; row < powers.rows; row++) {
      this.foldLogs(bits, row * this.bands);
      this.transform(cepstra.data, row * this.coefficients);
    }
    return cepstra;
  }

  finish(): Matrix {
    return zeroRows(0, this.coefficients);
  }

  /** Even cosines are symmetric and odd ones antisymmetric, so folding halves the products. */
  private foldLogs(bits: Int32Array, from: number): void {
    const { folded } = this;
    for (let low = from, high = from + this.bands - 1, i = 0; low <= high; low++, high--, i += 2) {
      const lowLog = logOfBits(Math.max(bits[low], POWER_FLOOR_BITS));
      const highLog = logOfBits(Math.max(bits[high], POWER_FLOOR_BITS));
      folded[i] = lowLog + highLog;
      folded[i + 1] = lowLog - highLog;
    }
  }

  private transform(cepstra: Float32Array, to: number): void {
    const { folded, cosines } = this;
    const end = to + this.coefficients;
    for (let k = to, at = 0; k < end; k += BLOCK) {
      let c0 = 0;
      let c1 = 0;
      let c2 = 0;
      let c3 = 0;
      for (let i = 0; i < folded.length; i += 2, at += BLOCK) {
        const sum = folded[i];
        const difference = folded[i + 1];
        c0 += sum * cosines[at];
        c1 += difference * cosines[at + 1];
        c2 += sum * cosines[at + 2];
        c3 += difference * cosines[at + 3];
      }
      cepstra[k] = c0;
      if (k + 1 < end) cepstra[k + 1] = c1;
      if (k + 2 < end) cepstra[k + 2] = c2;
      if (k + 3 < end) cepstra[k + 3] = c3;
    }
  }
}
