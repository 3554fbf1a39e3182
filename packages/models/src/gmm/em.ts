import { checkCount, checkedMoments, checkPositive } from '../checks.js';
import { zeros, type Matrix } from '../matrix.js';
import type { Cluster } from './cluster.js';
import { DIAGONAL_COVARIANCE, type CovarianceForm } from './covariance.js';
import { covarianceEntries, type DiagonalGmm, type Gmm } from './gmm.js';
import { Mixture, type GmmStatistics } from './mixture.js';

export interface EmOptions<Model extends Gmm = DiagonalGmm> {
  /** Diagonal by default. For full covariances, pass `await loadFullCovariance()`. */
  readonly covariance?: CovarianceForm<Model>;
  /** The least variance of a component, as a share of that of all the frames. 0.001 by default. */
  readonly varianceFloor?: number;
  /** 100 by default. */
  readonly maxIterations?: number;
  /** Stop when an iteration gains less log-likelihood per frame than this. 0.001 by default. */
  readonly tolerance?: number;
}

export interface GmmFit<Model extends Gmm = DiagonalGmm> {
  readonly gmm: Model;
  /** The mean log-likelihood of a frame at the start of each iteration. */
  readonly logLikelihoods: readonly number[];
  /** False if `maxIterations` came before the tolerance. */
  readonly converged: boolean;
}

/** Options with their defaults filled in, and the floor as a variance per dimension. */
export interface EmSettings<Model extends Gmm> {
  readonly covariance: CovarianceForm<Model>;
  readonly floors: Float64Array;
  readonly maxIterations: number;
  readonly tolerance: number;
}

/** The count given to a component that has lost all its frames, so that its weight has a logarithm. */
const LEAST_COUNT = 1e-10;

export function emSettings<Model extends Gmm>(
  frames: Matrix,
  options: EmOptions<Model>,
): EmSettings<Model> {
  const { varianceFloor = 1e-3, maxIterations = 100, tolerance = 1e-3 } = options;
  checkPositive('varianceFloor', varianceFloor);
  checkCount('maxIterations', maxIterations);
  // A column that is constant, or too fine for float32 to square, has no scale of its own.
  const floors = checkedMoments(frames).variance.map(
    (variance) => varianceFloor * (variance > 1e-24 ? variance : 1),
  );
  const covariance = options.covariance ?? (DIAGONAL_COVARIANCE as CovarianceForm<Model>);
  return { covariance, floors, maxIterations, tolerance };
}

/** Expectation-maximisation from a given model. */
export function runEm<Model extends Gmm>(
  frames: Matrix,
  start: Model,
  settings: EmSettings<Model>,
): GmmFit<Model> {
  const logLikelihoods: number[] = [];
  let gmm = start;
  let converged = false;
  while (!converged && logLikelihoods.length < settings.maxIterations) {
    const statistics = new Mixture(gmm).statistics(frames, { secondOrder: true });
    gmm = maximize(gmm, statistics, settings);
    const logLikelihood = statistics.logLikelihood / frames.rows;
    converged = Math.abs(logLikelihood - (logLikelihoods.at(-1) ?? -Infinity)) < settings.tolerance;
    logLikelihoods.push(logLikelihood);
  }
  return { gmm, logLikelihoods, converged };
}

/** A start for EM: one axis-aligned Gaussian per cluster. */
export function gmmOfClusters<Model extends Gmm>(
  clusters: readonly Cluster[],
  { covariance, floors }: EmSettings<Model>,
): Model {
  const { rows, columns } = covarianceEntries(covariance.name, floors.length);
  const total = clusters.reduce((sum, { frames }) => sum + frames.rows, 0);
  const weights = new Float32Array(clusters.map(({ frames }) => frames.rows / total));
  const means = zeros(clusters.length, floors.length);
  const covariances = new Float64Array(clusters.length * rows.length);
  clusters.forEach(({ mean, variance }, k) => {
    means.data.set(mean, k * means.columns);
    rows.forEach((i, entry) => {
      if (i === columns[entry]) covariances[k * rows.length + entry] = variance[i];
    });
  });
  return covariance.floored({ weights, means, covariances }, floors);
}

/** The M step: new weights, means and covariances from statistics centred on the old means. */
function maximize<Model extends Gmm>(
  old: Gmm,
  { frames, counts, sums, squares }: GmmStatistics,
  { covariance, floors }: EmSettings<Model>,
): Model {
  const dimensions = floors.length;
  const { rows, columns } = covarianceEntries(covariance.name, dimensions);
  const weights = new Float32Array(counts.length);
  const means = zeros(counts.length, dimensions);
  const covariances = new Float64Array(squares.length);
  for (let k = 0; k < counts.length; k++) {
    const count = Math.max(counts[k], LEAST_COUNT);
    const own = k * dimensions;
    weights[k] = count / frames;
    for (let at = own; at < own + dimensions; at++) {
      means.data[at] = old.means.data[at] + sums[at] / count;
    }
    for (let entry = 0, at = k * rows.length; entry < rows.length; entry++, at++) {
      const shift = (sums[own + rows[entry]] * sums[own + columns[entry]]) / count;
      covariances[at] = (squares[at] - shift) / count;
    }
  }
  return covariance.floored({ weights, means, covariances }, floors);
}
