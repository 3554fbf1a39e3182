import { checkColumns, sliceRows, zeros, type Matrix } from '../matrix.js';
import { BLOCK_ROWS, kernel, LANES, roundUp } from './instance.js';
import { floatsAt, Scratch } from './memory.js';
import { copyOut, Panels } from './product.js';

/** The constant of a padding polynomial, which never wins and adds nothing to a sum of exponentials. */
const NEVER = -1e30;

/** Addresses in the kernel, for one block of frames at a time. */
type Workspace = { readonly scratch: Scratch } & Readonly<
  Record<'coefficients' | 'origin' | 'ends' | 'input' | 'terms' | 'values' | 'results', number>
>;

export interface WeightedTerms {
  /** Per frame, the log-sum-exp. */
  readonly logSums: Float32Array;
  /** One row per polynomial, `stride` apart. A view that is valid until the kernel's next call. */
  readonly sums: Float64Array;
  readonly stride: number;
}

/**
 * Groups of polynomials in x = frame − origin, evaluated by one matrix product. A Gaussian's log
 * density is such a polynomial, and so is nearness to a centre. An origin amid the data keeps the
 * terms small enough for float32.
 *
 * A group has one row of coefficients per polynomial: for 1, for each x[i], and then for nothing,
 * for each x[i]², or for each x[i]·x[j] with j ≥ i.
 */
export class Polynomials {
  private readonly panels: Panels;
  /** Where each group ends, once padded to whole vectors. */
  private readonly ends: Float32Array;
  private readonly firstGroupSize: number;

  constructor(
    private readonly origin: Float32Array,
    groups: readonly Matrix[],
  ) {
    let end = 0;
    this.ends = new Float32Array(groups.map(({ rows }) => (end += roundUp(rows, LANES))));
    this.firstGroupSize = groups[0].rows;
    const { columns } = groups[0];
    const padded = zeros(end, columns);
    for (let row = 0; row < end; row++) padded.data[row * columns] = NEVER;
    groups.forEach((group, index) => {
      checkColumns(group, columns);
      padded.data.set(group.data, (index && this.ends[index - 1]) * columns);
    });
    this.panels = new Panels(padded, true);
  }

  /** Per frame, which polynomial of the only group is greatest. */
  argmax(frames: Matrix): Uint32Array {
    const indices = new Uint32Array(frames.rows);
    const space = this.prepare(frames);
    for (let start = 0; start < frames.rows; start += BLOCK_ROWS) {
      const rows = this.evaluate(frames, start, space);
      kernel.argmax(space.values, rows, this.panels.width, this.ends[0], space.results);
      indices.set(new Uint32Array(kernel.memory.buffer, space.results, rows), start);
    }
    return indices;
  }

  /** Frames by groups: the log of the sum of the group's exponentials. */
  logSumExp(frames: Matrix): Matrix {
    return this.normalize(frames, this.prepare(frames));
  }

  /** Frames by polynomials of the only group. */
  softmax(frames: Matrix): Matrix {
    const shares = zeros(frames.rows, this.firstGroupSize);
    const space = this.prepare(frames);
    this.normalize(frames, space, (start, rows) => {
      copyOut(space.values, this.panels.width, sliceRows(shares, start, start + rows));
    });
    return shares;
  }

  /** Per polynomial of the only group, the first terms summed by their softmax, if over `least`. */
  weightedTerms(frames: Matrix, termCount: number, least: number): WeightedTerms {
    const { depth, width } = this.panels;
    const stride = roundUp(termCount, 2);
    const length = stride * this.firstGroupSize;
    const space = this.prepare(frames);
    const { scratch, values, terms } = space;
    const wide = scratch.take(2 * stride);
    const address = scratch.take(2 * length);
    const sums = new Float64Array(kernel.memory.buffer, address, length).fill(0);
    const logSums = this.normalize(frames, space, (_start, rows) => {
      kernel.accumulate(
        values,
        rows,
        width,
        this.ends[0],
        terms,
        depth,
        stride,
        wide,
        address,
        least,
      );
    });
    return { logSums: logSums.data, sums, stride };
  }

  private prepare(frames: Matrix): Workspace {
    checkColumns(frames, this.origin.length);
    const rows = Math.min(frames.rows, BLOCK_ROWS);
    const coefficients = this.panels.resident();
    const scratch = new Scratch();
    return {
      scratch,
      coefficients,
      origin: scratch.copy(this.origin),
      ends: scratch.copy(this.ends),
      input: scratch.take(rows * frames.columns),
      terms: scratch.take(rows * this.panels.depth),
      values: scratch.take(rows * this.panels.width),
      results: scratch.take(rows * this.ends.length),
    };
  }

  /** Fills `terms` and `values` for the block from `start`, and says how many rows it has. */
  private evaluate(frames: Matrix, start: number, space: Workspace): number {
    const { depth, width } = this.panels;
    const { rows, columns, data } = sliceRows(frames, start, start + BLOCK_ROWS);
    floatsAt(space.input, data.length).set(data);
    kernel.expand(space.input, rows, columns, space.origin, depth, space.terms);
    kernel.multiply(space.terms, rows, depth, space.coefficients, width, space.values);
    return rows;
  }

  /** Returns the log-sum-exps. `visit` sees each block while `values` holds its softmax. */
  private normalize(
    frames: Matrix,
    space: Workspace,
    visit?: (start: number, rows: number) => void,
  ): Matrix {
    const groups = this.ends.length;
    const logSums = zeros(frames.rows, groups);
    for (let start = 0; start < frames.rows; start += BLOCK_ROWS) {
      const rows = this.evaluate(frames, start, space);
      kernel.softmax(space.values, rows, this.panels.width, space.ends, groups, space.results);
      logSums.data.set(floatsAt(space.results, rows * groups), start * groups);
      visit?.(start, rows);
    }
    return logSums;
  }
}
