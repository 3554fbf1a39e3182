import type { Matrix } from '../matrix.js';

interface Components {
  /** Per component. They sum to 1. */
  readonly weights: Float32Array;
  /** Components by dimensions. */
  readonly means: Matrix;
}

export interface DiagonalGmm extends Components {
  readonly covariance: 'diagonal';
  /** Components by dimensions. */
  readonly variances: Matrix;
}

/** A symmetric matrix is held as one row: its upper triangle, row after row. */
export interface FullGmm extends Components {
  readonly covariance: 'full';
  readonly covariances: Matrix;
  /** The inverses of the covariances, kept so that scoring needs no linear algebra. */
  readonly precisions: Matrix;
  /** Per component, ln |covariance|. */
  readonly logDeterminants: Float32Array;
}

/** A Gaussian mixture model, as plain data. */
export type Gmm = DiagonalGmm | FullGmm;

/** The row and column of each covariance entry that a model holds, in its order. */
export interface Entries {
  readonly rows: readonly number[];
  readonly columns: readonly number[];
}

export function covarianceEntries(covariance: Gmm['covariance'], dimensions: number): Entries {
  const rows: number[] = [];
  const columns: number[] = [];
  for (let row = 0; row < dimensions; row++) {
    for (let column = row; column < (covariance === 'full' ? dimensions : row + 1); column++) {
      rows.push(row);
      columns.push(column);
    }
  }
  return { rows, columns };
}
