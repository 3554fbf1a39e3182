import { WhospokeError } from '../../core/errors.js';
import { countUntil, errorRates, sorted, type ErrorRates, type TrialValues } from './sorted.js';

/** Kaldi's and VoxSRC's. */
const TARGET_PRIORS = [0.01, 0.05];
const HISTOGRAM_BINS = 50;
/** The share of each kind of score, at its outer end, that may not stretch the histogram. */
const HISTOGRAM_TAIL = 0.002;
/** A point of the DET curve is kept once a rate has changed by this share of itself. */
const CURVE_STEP = 0.02;

export interface Histogram {
  readonly from: number;
  readonly to: number;
  /** Each kind's share per bin. The outermost bins include all that lies beyond them. */
  readonly targets: readonly number[];
  readonly nontargets: readonly number[];
}

/** How well scores tell true claims from false ones, whatever the threshold. */
export interface Detection {
  readonly targets: number;
  readonly nontargets: number;
  /** Equal error rate. */
  readonly eer: number;
  /** The least detection cost with both costs 1, divided by that of rejecting every claim. */
  readonly minDcf: readonly { readonly targetPrior: number; readonly cost: number }[];
  /** The DET curve, from accepting every claim to accepting none. */
  readonly curve: readonly ErrorRates[];
  readonly histogram: Histogram;
}

export function checkBothKinds(targets: number, nontargets: number): void {
  if (targets > 0 && nontargets > 0) return;
  throw new WhospokeError(
    'invalid-list',
    `Error rates need both kinds of trial, but ${targets} are target and ${nontargets} nontarget.`,
  );
}

/**
 * The equal error rate, minDCF and DET curve of scores from any system.
 *
 * @example
 * const { eer, minDcf } = measureDetection({ targets, nontargets });
 */
export function measureDetection(scores: TrialValues): Detection {
  const [targets, nontargets] = [scores.targets.length, scores.nontargets.length];
  checkBothKinds(targets, nontargets);
  const ascending = sorted(scores);
  const corners = cornersOf(ascending);
  return {
    targets,
    nontargets,
    eer: equalErrorRate(corners),
    minDcf: TARGET_PRIORS.map((targetPrior) => ({
      targetPrior,
      cost: minCost(corners, targetPrior),
    })),
    curve: thinned(corners),
    histogram: histogramOf(ascending),
  };
}

/** The curve turns only at a target's score; between two of them only false accepts fall. */
function cornersOf(scores: TrialValues): ErrorRates[] {
  const turns = [...new Set(scores.targets)].flatMap((threshold) => [
    errorRates(scores, (score) => score >= threshold),
    errorRates(scores, (score) => score > threshold),
  ]);
  return [{ falseAccepts: 1, misses: 0 }, ...turns, { falseAccepts: 0, misses: 1 }];
}

function equalErrorRate(corners: readonly ErrorRates[]): number {
  const gap = ({ falseAccepts, misses }: ErrorRates): number => falseAccepts - misses;
  const crossing = corners.findIndex((corner) => gap(corner) <= 0);
  const [before, after] = [corners[crossing - 1], corners[crossing]];
  return (
    before.misses + ((after.misses - before.misses) * gap(before)) / (gap(before) - gap(after))
  );
}

function minCost(corners: readonly ErrorRates[], prior: number): number {
  const weight = (1 - prior) / prior;
  return corners.reduce(
    (least, rates) => Math.min(least, rates.misses + weight * rates.falseAccepts),
    1,
  );
}

function thinned(corners: readonly ErrorRates[]): ErrorRates[] {
  const differ = (a: number, b: number): boolean =>
    Math.abs(a - b) > CURVE_STEP * Math.min(a, 1 - a);
  const kept = [corners[0]];
  for (const corner of corners) {
    const last = kept.at(-1)!;
    if (differ(last.misses, corner.misses) || differ(last.falseAccepts, corner.falseAccepts)) {
      kept.push(corner);
    }
  }
  return kept;
}

function histogramOf({ targets, nontargets }: TrialValues): Histogram {
  const extremes = [targets, nontargets].flatMap((scores) => {
    const finite = scores.subarray(countUntil(scores, Number.isFinite));
    const tail = Math.floor(HISTOGRAM_TAIL * finite.length);
    return finite.length > 0 ? [finite[tail], finite[finite.length - 1 - tail]] : [];
  });
  const from = extremes.length > 0 ? Math.min(...extremes) : 0;
  const width = (Math.max(from, ...extremes) - from || 1) / HISTOGRAM_BINS;
  const shares = (scores: Float32Array): number[] => {
    const below = (bin: number): number =>
      countUntil(scores, (score) => score >= from + bin * width);
    const edges = [
      0,
      ...Array.from({ length: HISTOGRAM_BINS - 1 }, (_, i) => below(i + 1)),
      scores.length,
    ];
    return edges.slice(1).map((edge, bin) => (edge - edges[bin]) / scores.length);
  };
  return {
    from,
    to: from + HISTOGRAM_BINS * width,
    targets: shares(targets),
    nontargets: shares(nontargets),
  };
}
