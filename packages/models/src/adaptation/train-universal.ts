import type { DiagonalGmm } from '../gmm/gmm.js';
import { Mixture } from '../gmm/mixture.js';
import { trainGmm, type GmmOptions } from '../gmm/train.js';
import { multiply } from '../kernel/product.js';
import { columnMoments, rowOf, zeros, type Matrix } from '../matrix.js';
import { Random, subsample } from '../random.js';
import { eigenOf, scaleRows } from './eigen.js';
import { LEAST_POSTERIOR, type UniversalModel } from './universal.js';

export interface UniversalOptions {
  /** Frame columns by features: where to start from, such as a cosine transform. */
  readonly basis: Matrix;
  readonly components: number;
  /** Posteriors are raised to this power. Under 1, a frame is shared among more components. */
  readonly sharpness: number;
  readonly seed?: number;
}

const ROUGH_COMPONENTS = 32;
const ROUGH_FRAMES = 40_000;
const EM_ITERATIONS = 10;

/**
 * Fits a universal model to frames from many sources.
 *
 * @example
 * const ubm = await trainUniversalModel(frames, { basis, components: 128, sharpness: 0.35 });
 */
export async function trainUniversalModel(
  frames: Matrix,
  { basis, components, sharpness, seed = 0 }: UniversalOptions,
): Promise<UniversalModel> {
  const sample = subsample(frames, ROUGH_FRAMES, new Random(seed));
  const rough = { components: Math.min(components, ROUGH_COMPONENTS), seed, maxIterations: 5 };
  const projection = multiply(basis, await whitening(multiply(sample, basis), rough));
  const features = multiply(frames, projection);
  const fit = trainGmm(features, { components, seed, maxIterations: EM_ITERATIONS });
  const gmm = softened(fit.gmm, sharpness);

  const options = { secondOrder: true, leastPosterior: LEAST_POSTERIOR };
  const { counts, sums, squares } = new Mixture(gmm).statistics(features, options);
  const offsets = zeros(gmm.means.rows, gmm.means.columns);
  const scales = zeros(gmm.means.rows, gmm.means.columns);
  sums.forEach((sum, at) => {
    // One more frame, of the model's own variance, keeps an empty component finite.
    const count = counts[Math.floor(at / offsets.columns)] + 1;
    const variance = (squares[at] + gmm.variances.data[at]) / count - (sum / count) ** 2;
    offsets.data[at] = sum / count;
    scales.data[at] = (count / frames.rows) ** 0.25 / Math.sqrt(variance);
  });
  return { projection, gmm, offsets, scales };
}

/**
 * A transform after which the features are uncorrelated within the clusters of a rough mixture,
 * as diagonal covariances assume. It is symmetric, so each feature stays near to what it was.
 */
async function whitening(features: Matrix, rough: GmmOptions): Promise<Matrix> {
  const { gmm } = trainGmm(features, rough);
  const expected = multiply(new Mixture(gmm).posteriors(features), gmm.means);
  const residuals = { ...features, data: features.data.map((x, at) => x - expected.data[at]) };
  const units = columnMoments(residuals).variance.map((variance) => variance ** -0.5);
  for (let row = 0; row < residuals.rows; row++) {
    rowOf(residuals, row).forEach((x, i, values) => (values[i] = x * units[i]));
  }
  const { values, vectors } = await eigenOf(
    multiply(residuals, residuals, { transposeLeft: true }),
  );
  const roots = values.map((value) => Math.sqrt(residuals.rows / Math.max(value, 1)));
  return scaleRows(multiply(vectors, scaleRows(vectors, roots), { transposeLeft: true }), units);
}

/** (w·N(μ, Σ))^s is proportional to w^s·|Σ|^((1 − s)/2)·N(μ, Σ/s), which is a mixture again. */
function softened(gmm: DiagonalGmm, sharpness: number): DiagonalGmm {
  const logWeights = Array.from(gmm.weights, (weight, k) => {
    const logDeterminant = rowOf(gmm.variances, k).reduce((sum, v) => sum + Math.log(v), 0);
    return sharpness * Math.log(weight) + ((1 - sharpness) / 2) * logDeterminant;
  });
  const greatest = Math.max(...logWeights);
  const weights = logWeights.map((logWeight) => Math.exp(logWeight - greatest));
  const total = weights.reduce((sum, weight) => sum + weight);
  return {
    ...gmm,
    weights: Float32Array.from(weights, (weight) => weight / total),
    variances: { ...gmm.variances, data: gmm.variances.data.map((v) => v / sharpness) },
  };
}
