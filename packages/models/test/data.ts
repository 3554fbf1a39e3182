import fc from 'fast-check';
import { Random, rowOf, zeros, type Gmm, type Matrix } from '../src/index.js';

export const seeds = fc.nat();

export function normalMatrix(rows: number, columns: number, random: Random): Matrix {
  const matrix = zeros(rows, columns);
  return { ...matrix, data: matrix.data.map(() => random.normal()) };
}

/** Row `t` is drawn from a tilted Gaussian around centre `t % count`. */
export function clusters(
  count: number,
  rows: number,
  columns: number,
  spacing: number,
  seed: number,
) {
  const random = new Random(seed);
  const centers = normalMatrix(count, columns, random);
  centers.data.forEach((value, at) => (centers.data[at] = value * spacing));
  const frames = normalMatrix(rows, columns, random);
  for (let t = 0; t < rows; t++) {
    const row = rowOf(frames, t);
    row[0] += 0.5 * row[columns - 1];
    rowOf(centers, t % count).forEach((center, i) => (row[i] += center));
  }
  return { frames, centers };
}

export function toRows(matrix: Matrix): number[][] {
  return Array.from({ length: matrix.rows }, (_, row) => [...rowOf(matrix, row)]);
}

export function covarianceOf(gmm: Gmm, component: number): number[][] {
  const size = gmm.means.columns;
  const held = rowOf(gmm.covariance === 'full' ? gmm.covariances : gmm.variances, component);
  const square = Array.from({ length: size }, () => new Array<number>(size).fill(0));
  for (let i = 0, at = 0; i < size; i++) {
    const end = gmm.covariance === 'full' ? size : i + 1;
    for (let j = i; j < end; j++) square[i][j] = square[j][i] = held[at++];
  }
  return square;
}

export const sum = (values: ArrayLike<number>) => Array.from(values).reduce((a, b) => a + b, 0);

export const squaredDistance = (a: number[], b: number[]) => sum(a.map((x, i) => (x - b[i]) ** 2));

/** The greatest difference, relative for values over 1. NaN if any is, or the lengths differ. */
export function difference(actual: ArrayLike<number>, expected: ArrayLike<number>): number {
  if (actual.length !== expected.length) return NaN;
  return Array.from(expected).reduce(
    (worst, value, i) =>
      Math.max(worst, Math.abs(actual[i] - value) / Math.max(1, Math.abs(value))),
    0,
  );
}
