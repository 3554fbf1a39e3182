import type { Matrix, Stage } from '../stage.js';
import { joinRows, rowRange, zeroRows } from './rows.js';

/** Frames on each side that a slope is fitted to. */
const REACH = 2;

/**
 * Appends to each row the least-squares slope of its columns over five frames, the first and last
 * frames being repeated beyond the ends. Output lags two frames behind input.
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
function withSlopes({ rows, columns, data }: Matrix): Matrix {
  const result = zeroRows(Math.max(0, rows - 2 * REACH), 2 * columns);
  const out = result.data;
  const two = 2 * columns;
  for (let at = REACH * columns, to = 0; to < out.length; to += columns) {
    for (const end = at + columns; at < end; at++, to++) {
      const near = data[at + columns] - data[at - columns];
      const far = data[at + two] - data[at - two];
      out[to] = data[at];
      out[to + columns] = 0.1 * near + 0.2 * far;
    }
  }
  return result;
}
