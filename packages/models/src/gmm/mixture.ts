import { checkCount } from '../checks.js';
import { Polynomials } from '../kernel/polynomials.js';
import type { Matrix } from '../matrix.js';
import { centerOf, logDensityCoefficients } from './density.js';
import { covarianceEntries, type Gmm } from './gmm.js';

/** What frames say about each component of a mixture, as plain data. γ is a frame's posterior. */
export interface GmmStatistics {
  readonly frames: number;
  /** Summed over the frames. */
  readonly logLikelihood: number;
  /** Per component, Σ γ. */
  readonly counts: Float64Array;
  /** Components by dimensions: Σ γ·(frame − the component's mean). */
  readonly sums: Float64Array;
  /** Σ γ·(frame − mean)(frame − mean)ᵀ, laid out like the covariances. Empty unless asked for. */
  readonly squares: Float64Array;
}

export interface StatisticsOptions {
  /** Whether to gather `squares` too. */
  readonly secondOrder?: boolean;
  /** Posteriors up to this count as 0, and cost no time. 10⁻⁶ by default. */
  readonly leastPosterior?: number;
}

/**
 * A model made ready to score frames. Keep it for as long as the model is in use.
 *
 * @example
 * const perFrame = new Mixture(gmm).logLikelihoods(frames);
 */
export class Mixture {
  private readonly origin: Float32Array;
  private readonly densities: Polynomials;

  constructor(readonly gmm: Gmm) {
    this.origin = centerOf([gmm]);
    this.densities = new Polynomials(this.origin, [logDensityCoefficients(gmm, this.origin)]);
  }

  /** Per frame, ln p(frame | model). */
  logLikelihoods(frames: Matrix): Float32Array {
    return this.densities.logSumExp(frames).data;
  }

  /** Frames by components: p(component | frame). */
  posteriors(frames: Matrix): Matrix {
    return this.densities.softmax(frames);
  }

  /** Per frame, the most probable component. */
  classify(frames: Matrix): Uint32Array {
    return this.densities.argmax(frames);
  }

  /** The E step, summed in float64 inside the kernel. */
  statistics(
    frames: Matrix,
    { secondOrder = false, leastPosterior = 1e-6 }: StatisticsOptions = {},
  ): GmmStatistics {
    const { origin, gmm } = this;
    const { rows: components, columns: dimensions, data: means } = gmm.means;
    const { rows, columns } = covarianceEntries(gmm.covariance, secondOrder ? dimensions : 0);
    const counts = new Float64Array(components);
    const sums = new Float64Array(components * dimensions);
    const squares = new Float64Array(components * rows.length);
    const {
      sums: raw,
      stride,
      logSums,
    } = this.densities.weightedTerms(frames, 1 + dimensions + rows.length, leastPosterior);

    // The kernel measured from the origin. Move each component's sums to its own mean.
    for (let k = 0; k < components; k++) {
      const count = (counts[k] = raw[k * stride]);
      if (count === 0) continue;
      const first = k * stride + 1;
      const own = k * dimensions;
      for (let i = 0; i < dimensions; i++) {
        sums[own + i] = raw[first + i] - count * (means[own + i] - origin[i]);
      }
      for (let entry = 0; entry < rows.length; entry++) {
        const i = rows[entry];
        const j = columns[entry];
        squares[k * rows.length + entry] =
          raw[first + dimensions + entry] -
          (means[own + i] - origin[i]) * raw[first + j] -
          (means[own + j] - origin[j]) * sums[own + i];
      }
    }
    let logLikelihood = 0;
    for (let t = 0; t < logSums.length; t++) logLikelihood += logSums[t];
    return { frames: frames.rows, logLikelihood, counts, sums, squares };
  }
}

/**
 * Models of any sizes, but one kind of covariance, that score frames in one matrix product.
 *
 * @example
 * const framesByModels = new MixtureSet([first, second]).logLikelihoods(frames);
 */
export class MixtureSet {
  private readonly densities: Polynomials;

  constructor(gmms: readonly Gmm[]) {
    checkCount('The number of models', gmms.length);
    if (gmms.some(({ covariance }) => covariance !== gmms[0].covariance)) {
      throw new RangeError('Models with diagonal and full covariances cannot share a set.');
    }
    const origin = centerOf(gmms);
    this.densities = new Polynomials(
      origin,
      gmms.map((gmm) => logDensityCoefficients(gmm, origin)),
    );
  }

  /** Frames by models: ln p(frame | model). */
  logLikelihoods(frames: Matrix): Matrix {
    return this.densities.logSumExp(frames);
  }
}

/**
 * The statistics of two sets of frames together, both gathered alike by the same mixture.
 *
 * @example
 * const both = mergeStatistics(mixture.statistics(first), mixture.statistics(second));
 */
export function mergeStatistics(a: GmmStatistics, b: GmmStatistics): GmmStatistics {
  return {
    frames: a.frames + b.frames,
    logLikelihood: a.logLikelihood + b.logLikelihood,
    counts: add(a.counts, b.counts),
    sums: add(a.sums, b.sums),
    squares: add(a.squares, b.squares),
  };
}

function add(a: Float64Array, b: Float64Array): Float64Array {
  if (a.length !== b.length) throw new RangeError('Statistics of different shapes cannot merge.');
  const total = new Float64Array(a.length);
  for (let i = 0; i < total.length; i++) total[i] = a[i] + b[i];
  return total;
}
