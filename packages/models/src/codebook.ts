import { checkCount, checkedMoments } from './checks.js';
import { Polynomials } from './kernel/polynomials.js';
import { rowOf, zeros, type Matrix } from './matrix.js';
import { Random } from './random.js';

export interface CodebookOptions {
  /** The codebook is smaller only if the frames have fewer distinct rows. */
  readonly size: number;
  /** 0 by default. */
  readonly seed?: number;
}

/** k-means sees this many frames per centre, and its k-means++ start, which is far slower, fewer. */
const TRAINING_FRAMES = 32;
const START_FRAMES = 4;
/** A small codebook can afford more frames than that. */
const LEAST_FRAMES = 1000;
const MAX_ITERATIONS = 15;

/**
 * The centres, one per row, that k-means finds on a subsample. Loads ml-kmeans on first use.
 *
 * @example
 * const codebook = await trainCodebook(frames, { size: 256 });
 */
export async function trainCodebook(
  frames: Matrix,
  { size, seed = 0 }: CodebookOptions,
): Promise<Matrix> {
  checkCount('size', size);
  checkedMoments(frames);
  const { kmeans } = await import('ml-kmeans');
  const order = new Random(seed).sample(frames.rows);
  const points = Array.from(
    order.subarray(0, Math.max(LEAST_FRAMES, TRAINING_FRAMES * size)),
    (row) => Array.from(rowOf(frames, row)),
  );
  const distinct = distinctRows(frames, order, Math.max(LEAST_FRAMES, START_FRAMES * size));
  let centers = distinct;
  if (distinct.length > size) {
    const initialization = kmeans(distinct, size, { seed, maxIterations: 1 }).centroids;
    centers = kmeans(points, size, { initialization, maxIterations: MAX_ITERATIONS }).centroids;
  }
  return { rows: centers.length, columns: frames.columns, data: new Float32Array(centers.flat()) };
}

/** Repeated rows would give repeated centres. */
function distinctRows(frames: Matrix, order: Uint32Array, limit: number): number[][] {
  const distinct = new Map<string, number[]>();
  for (const row of order) {
    const values = Array.from(rowOf(frames, row));
    if (distinct.set(values.join(), values).size === limit) break;
  }
  return [...distinct.values()];
}

/**
 * A codebook made ready to quantise frames.
 *
 * @example
 * const codes = new Quantizer(codebook).quantize(frames);
 */
export class Quantizer {
  private readonly nearness: Polynomials;

  constructor(codebook: Matrix) {
    const origin = new Float32Array(checkedMoments(codebook).mean);
    // The nearest centre c has the greatest c·x − ½|c|².
    const coefficients = zeros(codebook.rows, 1 + codebook.columns);
    for (let code = 0; code < codebook.rows; code++) {
      const center = rowOf(codebook, code).map((value, i) => value - origin[i]);
      const constant = -center.reduce((sum, value) => sum + value * value, 0) / 2;
      rowOf(coefficients, code).set([constant, ...center]);
    }
    this.nearness = new Polynomials(origin, [coefficients]);
  }

  /** Per frame, the row of the nearest centre by Euclidean distance. */
  quantize(frames: Matrix): Uint32Array {
    return this.nearness.argmax(frames);
  }
}
