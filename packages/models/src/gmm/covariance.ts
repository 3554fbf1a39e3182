import { zeros, type Matrix } from '../matrix.js';
import type { DiagonalGmm, FullGmm, Gmm } from './gmm.js';

/** Parameters as estimated, before any floor. */
export interface Estimate {
  readonly weights: Float32Array;
  readonly means: Matrix;
  /** Per component, the entries that `covarianceEntries` lists. */
  readonly covariances: Float64Array;
}

/** The shape of the covariances that a trainer gives its models. */
export interface CovarianceForm<Model extends Gmm = Gmm> {
  readonly name: Model['covariance'];
  /** The likeliest model whose covariances are no narrower than `floors`, a variance per dimension. */
  floored(estimate: Estimate, floors: Float64Array): Model;
}

export const DIAGONAL_COVARIANCE: CovarianceForm<DiagonalGmm> = {
  name: 'diagonal',
  floored({ weights, means, covariances }, floors) {
    const variances = zeros(means.rows, means.columns);
    for (let at = 0; at < covariances.length; at++) {
      variances.data[at] = Math.max(covariances[at], floors[at % floors.length]);
    }
    return { covariance: 'diagonal', weights, means, variances };
  },
};

/**
 * Full covariances need ml-matrix to train, which takes tens of milliseconds to load.
 *
 * @example
 * const { gmm } = trainGmm(frames, { components: 8, covariance: await loadFullCovariance() });
 */
export async function loadFullCovariance(): Promise<CovarianceForm<FullGmm>> {
  return (await import('./full-covariance.js')).FULL_COVARIANCE;
}
