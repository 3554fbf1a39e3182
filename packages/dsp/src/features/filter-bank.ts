import { workspace, type Workspace } from '../kernel.js';
import type { Matrix } from '../stage.js';
import { BLOCK_ROWS, rowRange } from './rows.js';

/** Filters that the kernel applies side by side. */
const GROUP = 4;

/** Weighted sums of a spectrum's bins. Only the span of each filter that is not zero costs time. */
export class FilterBank {
  readonly bands: number;
  private readonly space: Workspace<
    Record<'input' | 'weights' | 'output', Float32Array> & { spans: Uint32Array }
  >;

  /** `filters` has one row per band and one column per bin. */
  constructor(filters: Matrix) {
    this.bands = filters.rows;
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
      input: new Float32Array(BLOCK_ROWS * filters.columns),
      spans: new Uint32Array(spans),
      weights: new Float32Array(weights),
      output: new Float32Array(BLOCK_ROWS * this.bands),
    });
  }

  /** The band powers of up to `BLOCK_ROWS` spectra, row after row. The next call overwrites them. */
  apply({ rows, columns, data }: Matrix): Float32Array {
    const { kernel, input, spans, weights, output } = this.space;
    input.set(data);
    for (let row = 0; row < rows; row++) {
      const from = input.byteOffset + row * columns * input.BYTES_PER_ELEMENT;
      const to = output.byteOffset + row * this.bands * output.BYTES_PER_ELEMENT;
      kernel.filter(from, spans.length / 2, spans.byteOffset, weights.byteOffset, to);
    }
    return output.subarray(0, rows * this.bands);
  }
}

/** An even number of bins, outside which all these filters are zero. */
function spanOf(filters: readonly Float32Array[]): [start: number, end: number] {
  const end = Math.max(...filters.map((filter) => filter.findLastIndex(Boolean) + 1));
  const firsts = filters.map((filter) => filter.findIndex(Boolean)).filter((bin) => bin >= 0);
  const start = Math.min(end, ...firsts);
  return [start, end + ((end - start) % 2)];
}
