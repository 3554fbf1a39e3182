import type { Matrix } from '../stage.js';
import { zeroRows } from './rows.js';

/** Weighted sums of a spectrum's bins. Only the span of each filter that is not zero costs time. */
export class FilterBank {
  readonly bands: number;
  readonly bins: number;
  private readonly firstBins: Int32Array;
  /** Where each filter's span ends in `weights`. */
  private readonly ends: Int32Array;
  private readonly weights: Float64Array;

  /** `filters` has one row per band and one column per bin. */
  constructor(filters: Matrix) {
    this.bands = filters.rows;
    this.bins = filters.columns;
    this.firstBins = new Int32Array(this.bands);
    this.ends = new Int32Array(this.bands);
    const weights: number[] = [];
    for (let band = 0; band < this.bands; band++) {
      const filter = filters.data.subarray(band * this.bins, (band + 1) * this.bins);
      const first = Math.max(0, filter.findIndex(Boolean));
      this.firstBins[band] = first;
      this.ends[band] = weights.push(...filter.subarray(first, filter.findLastIndex(Boolean) + 1));
    }
    this.weights = Float64Array.from(weights);
  }

  checkBins(bins: number): void {
    if (bins !== this.bins)
      throw new RangeError(`These filters take ${this.bins} bins, not ${bins}.`);
  }

  /** The band powers of each row of `spectra`. */
  apply(spectra: Matrix): Matrix {
    this.checkBins(spectra.columns);
    const powers = zeroRows(spectra.rows, this.bands);
    for (let row = 0; row < spectra.rows; row++) {
      this.applyToRow(spectra.data, row * this.bins, powers.data, row * this.bands);
    }
    return powers;
  }

  /** Filters the spectrum at `spectra[from]` into the bands at `powers[to]`. */
  applyToRow(spectra: Float32Array, from: number, powers: Float32Array, to: number): void {
    const { bands, firstBins, ends, weights } = this;
    let tap = 0;
    for (let band = 0; band < bands; band++) {
      const end = ends[band];
      let bin = from + firstBins[band];
      let sum = 0;
      for (; tap + 1 < end; tap += 2, bin += 2) {
        sum += weights[tap] * spectra[bin] + weights[tap + 1] * spectra[bin + 1];
      }
      if (tap < end) sum += weights[tap++] * spectra[bin];
      powers[to + band] = sum;
    }
  }
}
