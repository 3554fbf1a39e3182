import { workspace } from '../kernel.js';
import type { Matrix, Stage } from '../stage.js';
import { memoize } from './memoize.js';
import { BLOCK_ROWS, joinRows, rowRange, zeroRows } from './rows.js';

/** Frames on each side that a slope is fitted to. */
const REACH = 2;

const spaceFor = memoize((columns: number) =>
  workspace({
    input: new Float32Array((BLOCK_ROWS + 2 * REACH) * columns),
    output: new Float32Array(BLOCK_ROWS * 2 * columns),
  }),
);

/**
 * Appends to each row the least-squares slope of its columns over five frames, the first and last
 * frames being repeated beyond the ends. Output lags two frames behind input.
 *
 * @example
 * const withSlopes = runStage(new Deltas(cepstra.columns), cepstra);
 */
export class Deltas implements Stage<Matrix, Matrix> {
  /** The rows still to come out, after the `REACH` before them. */
  private held: Matrix;

  constructor(columns: number) {
    this.held = zeroRows(0, columns);
  }

  push(rows: Matrix): Matrix {
    if (rows.columns !== this.held.columns) {
      throw new RangeError(`These deltas take ${this.held.columns} columns, not ${rows.columns}.`);
    }
    const before = this.held.rows > 0 ? [this.held] : repeatRow(rows, 0);
    const padded = joinRows([...before, rows]);
    this.held = rowRange(padded, Math.max(0, padded.rows - 2 * REACH));
    return withSlopes(padded);
  }

  finish(): Matrix {
    const { held } = this;
    this.held = zeroRows(0, held.columns);
    return withSlopes(joinRows([held, ...repeatRow(held, held.rows - 1)]));
  }
}

function repeatRow(matrix: Matrix, row: number): Matrix[] {
  return matrix.rows > 0 ? new Array<Matrix>(REACH).fill(rowRange(matrix, row, row + 1)) : [];
}

/** Every row that has its neighbours on both sides, followed by its slopes. */
function withSlopes(padded: Matrix): Matrix {
  const { columns } = padded;
  const { kernel, input, output } = spaceFor(columns);
  const result = zeroRows(Math.max(0, padded.rows - 2 * REACH), 2 * columns);
  for (let start = 0; start < result.rows; start += BLOCK_ROWS) {
    const rows = Math.min(BLOCK_ROWS, result.rows - start);
    input.set(rowRange(padded, start, start + rows + 2 * REACH).data);
    kernel.slopes(input.byteOffset, rows, columns, output.byteOffset);
    result.data.set(output.subarray(0, rows * result.columns), start * result.columns);
  }
  return result;
}
