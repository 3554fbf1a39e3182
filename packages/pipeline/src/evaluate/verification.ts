import { confidences, MIN_SPEECH_SECONDS } from '../identification/decision.js';
import type { Judged } from './judged.js';
import { measureDetection, type Detection } from './metrics/detection.js';
import type { TrialValues } from './metrics/sorted.js';
import { measureThresholds, type Thresholds } from './metrics/thresholds.js';

/** How `verify` fares on claims of one identity each. */
export interface Verification extends Detection, Thresholds {}

/** A test against some candidates, and whether each of them really speaks in it. */
export interface Comparison {
  readonly result: Judged;
  readonly candidates: number;
  isTarget(candidate: number): boolean;
}

export const scoreOf = ({ scores }: Judged, candidate: number): number =>
  scores?.scores[candidate] ?? -Infinity;

/** No confidence is high enough when there is too little speech. */
const logRatioOf = ({ scores, speechSeconds }: Judged, candidate: number): number =>
  scores && speechSeconds >= MIN_SPEECH_SECONDS ? scores.llrs[candidate] : -Infinity;

export function measureVerification(
  comparisons: readonly Comparison[],
  minConfidence: number,
): Verification {
  const trials = comparisons.reduce((count, { candidates }) => count + candidates, 0);
  const gather = (valueOf: typeof scoreOf): TrialValues => {
    // Targets fill it from the front, and the others from the back.
    const values = new Float32Array(trials);
    let [front, back] = [0, trials];
    for (const { result, candidates, isTarget } of comparisons) {
      for (let candidate = 0; candidate < candidates; candidate++) {
        values[isTarget(candidate) ? front++ : --back] = valueOf(result, candidate);
      }
    }
    return { targets: values.subarray(0, front), nontargets: values.subarray(front) };
  };
  const confidenceOf = (logRatio: number): number => confidences(Float32Array.of(logRatio))[0];
  return {
    ...measureDetection(gather(scoreOf)),
    ...measureThresholds(gather(logRatioOf), confidenceOf, minConfidence),
  };
}
