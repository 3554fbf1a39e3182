import { checkCount } from '../checks.js';
import { columnMoments, type Matrix } from '../matrix.js';
import { Random, subsample } from '../random.js';
import { bisect, clusterOf, divide, type Cluster, type Halves } from './cluster.js';
import {
  emSettings,
  gmmOfClusters,
  runEm,
  type EmOptions,
  type EmSettings,
  type GmmFit,
} from './em.js';
import { covarianceEntries, type DiagonalGmm, type Gmm } from './gmm.js';
import { Mixture, MixtureSet } from './mixture.js';
import { growTree, type Level } from './split-tree.js';

/** `bic` takes the least Bayesian information criterion; `paper` takes the greatest index S(K). */
export type Criterion = 'bic' | 'paper';

export interface HcGmmOptions<Model extends Gmm = DiagonalGmm> extends EmOptions<Model> {
  /** `bic` by default. */
  readonly criterion?: Criterion;
  /** 32 by default. */
  readonly maxClusters?: number;
  /** 0 by default. */
  readonly seed?: number;
}

/** One level of the split tree. Equations are Sangwan's. */
export interface TraceStep {
  /** K. */
  readonly clusters: number;
  /** T(K), the squared distances of all frames from their cluster's mean. */
  readonly scatter: number;
  /** δ of the split that made K clusters (equation 9). 0 for K = 1. */
  readonly gain: number;
  /** S(K), this gain over the next (equation 10). Null where either split does not exist. */
  readonly index: number | null;
  /** Of the mixture with one Gaussian per cluster, before EM refits it. Lower is better. */
  readonly bic: number;
}

export interface HcGmmFit<Model extends Gmm = DiagonalGmm> extends GmmFit<Model> {
  /** Every level from one cluster up. The chosen count is the model's number of components. */
  readonly trace: readonly TraceStep[];
}

/** A trial split only decides which side each frame is on, so a short EM on a sample will do. */
const TRIAL_FRAMES = 256;
const TRIAL_ITERATIONS = 3;
/** Frames that estimate each level's likelihood. */
const JUDGING_FRAMES = 2048;

/**
 * Grows a tree of two-Gaussian splits, picks a level by the criterion, and refits it by EM.
 *
 * @example
 * const { gmm, trace } = trainHcGmm(frames, { criterion: 'bic', maxClusters: 32 });
 */
export function trainHcGmm<Model extends Gmm = DiagonalGmm>(
  frames: Matrix,
  options: HcGmmOptions<Model> = {},
): HcGmmFit<Model> {
  const { criterion = 'bic', maxClusters = 32, seed = 0 } = options;
  checkCount('maxClusters', maxClusters);
  if (criterion !== 'bic' && criterion !== 'paper') {
    throw new RangeError(`criterion must be bic or paper, not ${criterion}.`);
  }
  const settings = emSettings(frames, options);
  const random = new Random(seed);
  // The index of the last level needs the gain of one split more.
  const levels = growTree(clusterOf(frames), maxClusters + 1, (cluster) =>
    splitByGmm(cluster, settings, random),
  );
  const gmms = levels
    .slice(0, maxClusters)
    .map(({ clusters }) => gmmOfClusters(clusters, settings));
  const trace = traceOf(levels, informationCriteria(gmms, frames, random));
  const merit = ({ bic, index }: TraceStep): number =>
    criterion === 'bic' ? -bic : (index ?? -Infinity);
  const chosen = trace.reduce((best, step) => (merit(step) > merit(best) ? step : best));
  return { ...runEm(frames, gmms[chosen.clusters - 1], settings), trace };
}

/** The paper's GMM(C, 2): each frame goes to the likelier of two Gaussians. */
function splitByGmm<Model extends Gmm>(
  cluster: Cluster,
  settings: EmSettings<Model>,
  random: Random,
): Halves | undefined {
  const sample = subsample(cluster.frames, TRIAL_FRAMES, random);
  const halves = bisect(sample === cluster.frames ? cluster : clusterOf(sample), random);
  if (!halves) return undefined;
  const { gmm } = runEm(sample, gmmOfClusters(halves, settings), {
    ...settings,
    maxIterations: TRIAL_ITERATIONS,
  });
  const sides = new Mixture(gmm).classify(cluster.frames);
  return divide(cluster.frames, (row) => sides[row] === 1);
}

function informationCriteria(gmms: readonly Gmm[], frames: Matrix, random: Random): number[] {
  const { mean } = columnMoments(
    new MixtureSet(gmms).logLikelihoods(subsample(frames, JUDGING_FRAMES, random)),
  );
  const perComponent =
    1 + frames.columns + covarianceEntries(gmms[0].covariance, frames.columns).rows.length;
  return gmms.map(({ weights }, level) => {
    const parameters = weights.length * perComponent - 1;
    return parameters * Math.log(frames.rows) - 2 * frames.rows * mean[level];
  });
}

function traceOf(levels: readonly Level[], bics: readonly number[]): TraceStep[] {
  return bics.map((bic, level) => {
    const { clusters, gain } = levels[level];
    const nextGain = levels[level + 1]?.gain ?? 0;
    return {
      clusters: clusters.length,
      scatter: clusters.reduce((sum, { scatter }) => sum + scatter, 0),
      gain,
      index: level > 0 && nextGain > 0 ? gain / nextGain : null,
      bic,
    };
  });
}
