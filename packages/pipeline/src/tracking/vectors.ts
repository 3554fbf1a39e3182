import { rowOf, zeros, type Matrix } from '@whospoke/models';

export function addTo(sum: Float32Array, vector: Float32Array, weight: number = 1): void {
  for (let i = 0; i < sum.length; i++) sum[i] += weight * vector[i];
}

/** Per label, the sum of its rows. */
export function pooled(rows: Matrix, labels: readonly number[]): Matrix {
  const sums = zeros(Math.max(...labels) + 1, rows.columns);
  labels.forEach((label, row) => addTo(rowOf(sums, label), rowOf(rows, row)));
  return sums;
}
