import { workspace, type Workspace } from '../kernel.js';
import type { Matrix } from '../stage.js';
import { rowRange, zeroRows } from './rows.js';

/** Filters that the kernel applies side by side. */
const GROUP = 4;

/** Weighted sums of a spectrum's bins. Only the span of each filter that is not zero costs time. */
export class FilterBank {
  readonly bands: number;
  readonly bins: number;
  private readonly space: Workspace<
    Record<'input' | 'weights' | 'output', Float32Array> & { spans: Uint32Array }
  >;

  /** `filters` has one row per band and one column per bin. */
  constructor(filters: Matrix) {
    this.bands = filters.rows;
    this.bins = filters.columns;
    const spans: number[] = [];
    const weights: number[] = [];
    for (let first = 0; first < this.bands; first += GROUP) {
      const group = Array.from(
        { length: GROUP },
        (_, i) => rowRange(filters, first + i, first + i + 1).data,
      );
      const [start, end] = spanOf(group);
      spans.push(start, end);
      for (let bin = start; bin < end; bin++) weights.push(...group.map((row) => row[bin] ?? 0));
    }
    this.space = workspace({
      input: new Float32Array(this.bins),
      spans: new Uint32Array(spans),
      weights: new Float32Array(weights),
      output: new Float32Array(this.bands),
    });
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
      powers.data.set(this.bandsOf(rowRange(spectra, row, row + 1).data), row * this.bands);
    }
    return powers;
  }

  /** The band powers of one spectrum. The next call overwrites them. */
  bandsOf(spectrum: Float32Array): Float32Array {
    const { kernel, input, spans, weights, output } = this.space;
    input.set(spectrum);
    kernel.filter(
      input.byteOffset,
      spans.length / 2,
      spans.byteOffset,
      weights.byteOffset,
      output.byteOffset,
    );
    return output;
  }
}

/** An even number of bins, outside which all these filters are zero. */
function spanOf(filters: readonly Float32Array[]): [start: number, end: number] {
  const end = Math.max(...filters.map((filter) => filter.findLastIndex(Boolean) + 1));
  const firsts = filters.map((filter) => filter.findIndex(Boolean)).filter((bin) => bin >= 0);
  const start = Math.min(end, ...firsts);
  return [start, end + ((end - start) % 2)];
}
