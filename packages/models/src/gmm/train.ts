import { checkCount } from '../checks.js';
import type { Matrix } from '../matrix.js';
import { Random, subsample } from '../random.js';
import { bisect, clusterOf } from './cluster.js';
import { emSettings, gmmOfClusters, runEm, type EmOptions, type GmmFit } from './em.js';
import type { DiagonalGmm, Gmm } from './gmm.js';
import { growTree } from './split-tree.js';

export interface GmmOptions<Model extends Gmm = DiagonalGmm> extends EmOptions<Model> {
  /** The model has fewer only if the frames have fewer distinct rows. */
  readonly components: number;
  /** 0 by default. */
  readonly seed?: number;
}

/** Frames per component that place the first means. */
const START_FRAMES = 64;
/** Frames per component on which EM settles before it takes on a much larger set. */
const WARM_UP_FRAMES = 256;

/**
 * Fits a mixture of a fixed size by EM, starting from cuts across principal axes.
 *
 * @example
 * const { gmm, converged } = trainGmm(frames, { components: 16, seed: 0 });
 */
export function trainGmm<Model extends Gmm = DiagonalGmm>(
  frames: Matrix,
  options: GmmOptions<Model>,
): GmmFit<Model> {
  const { components, seed = 0 } = options;
  checkCount('components', components);
  const settings = emSettings(frames, options);
  const random = new Random(seed);
  const root = clusterOf(subsample(frames, START_FRAMES * components, random));
  const levels = growTree(root, components, (cluster) => bisect(cluster, random));
  let start = gmmOfClusters(levels[levels.length - 1].clusters, settings);
  if (frames.rows > 4 * WARM_UP_FRAMES * components) {
    start = runEm(subsample(frames, WARM_UP_FRAMES * components, random), start, settings).gmm;
  }
  return runEm(frames, start, settings);
}

/**
 * Continues EM from a model. One with full covariances needs the `covariance` option too.
 *
 * @example
 * const { gmm } = refineGmm(frames, start, { maxIterations: 5 });
 */
export function refineGmm<Model extends Gmm>(
  frames: Matrix,
  start: Model,
  options: EmOptions<Model> = {},
): GmmFit<Model> {
  const settings = emSettings(frames, options);
  if (settings.covariance.name !== start.covariance) {
    throw new RangeError(
      `The covariance option is ${settings.covariance.name}, but the model's is ${start.covariance}.`,
    );
  }
  return runEm(frames, start, settings);
}
