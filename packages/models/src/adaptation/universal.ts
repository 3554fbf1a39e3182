import type { DiagonalGmm } from '../gmm/gmm.js';
import { Mixture, type GmmStatistics } from '../gmm/mixture.js';
import { PreparedMatrix } from '../kernel/product.js';
import type { Matrix } from '../matrix.js';
import { normalize } from '../vectors.js';

/** A universal background model, from which single sources are adapted. Plain data. */
export interface UniversalModel {
  /** Takes frames to the features that the mixture describes. */
  readonly projection: Matrix;
  readonly gmm: DiagonalGmm;
  /** Components by dimensions: how far from its mean a component's share of all frames lies. */
  readonly offsets: Matrix;
  /** Components by dimensions: weight^¼ over standard deviation. */
  readonly scales: Matrix;
}

/** How many frames it takes to move a mean half of the way from the background. */
const RELEVANCE = 3;
/** Soft posteriors have long tails, which would cost most of the time and change little. */
export const LEAST_POSTERIOR = 3e-3;

/**
 * Adapts the means of a universal model, after Reynolds, Quatieri and Dunn (2000).
 *
 * @example
 * const adapter = new Adapter(ubm);
 * const supervector = adapter.supervector(adapter.statistics(frames));
 */
export class Adapter {
  private readonly projection: PreparedMatrix;
  private readonly mixture: Mixture;

  constructor(private readonly model: UniversalModel) {
    this.projection = new PreparedMatrix(model.projection);
    this.mixture = new Mixture(model.gmm);
  }

  /** All that adaptation needs of some frames. Statistics add up: see `mergeStatistics`. */
  statistics(frames: Matrix): GmmStatistics {
    const features = this.projection.leftMultiply(frames);
    return this.mixture.statistics(features, { leastPosterior: LEAST_POSTERIOR });
  }

  /** The MAP shifts of all means, Σγ(x − μ) / (Σγ + relevance), scaled, as one unit vector. */
  supervector({ counts, sums }: GmmStatistics): Float32Array {
    const { columns, data: offsets } = this.model.offsets;
    const scales = this.model.scales.data;
    const shifts = new Float32Array(sums.length);
    for (let k = 0; k < counts.length; k++) {
      const count = counts[k];
      if (count === 0) continue;
      const share = 1 / (count + RELEVANCE);
      for (let at = k * columns, end = at + columns; at < end; at++) {
        shifts[at] = (sums[at] - count * offsets[at]) * share * scales[at];
      }
    }
    return normalize(shifts);
  }
}
