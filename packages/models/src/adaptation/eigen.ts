import { multiply, PreparedMatrix } from '../kernel/product.js';
import { rowOf, sliceRows, transpose, zeros, type Matrix } from '../matrix.js';
import type { Random } from '../random.js';
import { scale } from '../vectors.js';

/** Greatest first. Each row of `vectors` has length 1. */
export interface Eigen {
  readonly values: readonly number[];
  readonly vectors: Matrix;
}

/** More directions than wanted make the last wanted ones converge. */
const SPARE_DIRECTIONS = 20;
const ITERATIONS = 3;
/** Of the greatest eigenvalue. Anything less is float32's rounding. */
const LEAST_EIGENVALUE = 1e-7;

/** Decomposes a small symmetric matrix. */
export async function eigenOf({ rows, data }: Matrix): Promise<Eigen> {
  const { EigenvalueDecomposition, Matrix: DenseMatrix } = await import('ml-matrix');
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(
    DenseMatrix.from1DArray(rows, rows, data),
    { assumeSymmetric: true },
  );
  const vectors = Float32Array.from(eigenvectorMatrix.transpose().flipColumns().to1DArray());
  return { values: realEigenvalues.toReversed(), vectors: { rows, columns: rows, data: vectors } };
}

/**
 * The directions in which long rows have the greatest mean square, and those mean squares, by
 * subspace iteration from a random start. Fewer than `count` if the rows span fewer.
 */
export async function principalAxes(rows: Matrix, count: number, random: Random): Promise<Eigen> {
  const prepared = new PreparedMatrix(rows);
  let vectors = zeros(count + SPARE_DIRECTIONS, rows.columns);
  vectors.data.forEach((_zero, at, data) => (data[at] = random.uniform() - 0.5));
  let values: readonly number[] = [];
  for (let iteration = 0; iteration < ITERATIONS; iteration++) {
    const coordinates = multiply(rows, vectors, { transposeRight: true });
    const stretched = prepared.leftMultiply(transpose(coordinates));
    const gram = await eigenOf(multiply(stretched, stretched, { transposeRight: true }));
    const kept = gram.values.filter((value) => value > LEAST_EIGENVALUE * gram.values[0]);
    const lengths = kept.map(Math.sqrt);
    const rotated = multiply(sliceRows(gram.vectors, 0, kept.length), stretched);
    vectors = scaleRows(
      rotated,
      lengths.map((length) => 1 / length),
    );
    values = lengths.map((length) => length / rows.rows);
  }
  return { values: values.slice(0, count), vectors: sliceRows(vectors, 0, count) };
}

/** A copy with each row times its factor. */
export function scaleRows(matrix: Matrix, factors: ArrayLike<number>): Matrix {
  const scaled = { ...matrix, data: matrix.data.slice() };
  for (let row = 0; row < matrix.rows; row++) scale(rowOf(scaled, row), factors[row]);
  return scaled;
}
