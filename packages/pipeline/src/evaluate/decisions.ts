// How the decisions of `identify` and `verify` fare on scored tests.
import { claimLlrs, confidences, decide, MIN_SPEECH_SECONDS } from '../identification/decision.js';
import type { ScoredTest } from '../protocol/scoring.js';
import { measureDetection, type Detection } from './metrics/detection.js';
import type { TrialValues } from './metrics/sorted.js';
import { measureThresholds, type Thresholds } from './metrics/thresholds.js';

/** How `verify` fares on claims of one identity each. */
export interface Verification extends Detection, Thresholds {}

/** A test against some candidates, and whether each of them really speaks in it. */
export interface TrialGroup {
  readonly result: ScoredTest;
  readonly candidates: number;
  isTarget(candidate: number): boolean;
}

export const scoreOf = ({ scores }: ScoredTest, candidate: number): number =>
  scores?.scores[candidate] ?? -Infinity;

/** No confidence is high enough when there is too little speech. */
const llrOf = ({ scores, speechSeconds }: ScoredTest, candidate: number): number =>
  scores && speechSeconds >= MIN_SPEECH_SECONDS ? scores.llrs[candidate] : -Infinity;

export function measureVerification(
  groups: readonly TrialGroup[],
  minConfidence: number,
): Verification {
  const trials = groups.reduce((count, { candidates }) => count + candidates, 0);
  const gather = (valueOf: typeof scoreOf): TrialValues => {
    // Targets fill it from the front, and the others from the back.
    const values = new Float32Array(trials);
    let [front, back] = [0, trials];
    for (const { result, candidates, isTarget } of groups) {
      for (let candidate = 0; candidate < candidates; candidate++) {
        values[isTarget(candidate) ? front++ : --back] = valueOf(result, candidate);
      }
    }
    return { targets: values.subarray(0, front), nontargets: values.subarray(front) };
  };
  const confidenceOf = (llr: number): number => confidences(Float32Array.of(llr))[0];
  return {
    ...measureDetection(gather(scoreOf)),
    ...measureThresholds(gather(llrOf), confidenceOf, minConfidence),
  };
}

export interface KnownTest extends ScoredTest {
  /** The true speaker's place among the candidates. */
  readonly speaker: number;
}

/** What `verify` makes of each claim on a test. A false claim comes from a stranger. */
export function asClaims({ speechSeconds, scores, asStranger, speaker }: KnownTest): ScoredTest {
  if (!scores || !asStranger) return { speechSeconds };
  const llrs = claimLlrs(scores.llrs);
  const ofStranger = claimLlrs(asStranger.llrs);
  llrs.set(ofStranger.subarray(0, speaker));
  llrs.set(ofStranger.subarray(speaker), speaker + 1);
  return { speechSeconds, scores: { scores: scores.scores, llrs } };
}

/**
 * How `identify` fares. A miss is a clip that does not get its speaker's name. A false accept is a
 * clip that gets any name once its speaker is taken off the list, and so is a stranger.
 */
export function measureOpenSet(
  names: readonly string[],
  tests: readonly KnownTest[],
  minConfidence: number,
): Thresholds {
  const candidates = { method: { name: '' }, names };
  const confidenceIf = (test: ScoredTest, counts: (name: string) => boolean): number => {
    const { speaker, confidence } = decide(candidates, test, { top: 1, minConfidence: 0 });
    return speaker !== null && counts(speaker) ? confidence : -Infinity;
  };
  const targets = Float32Array.from(tests, (test) =>
    confidenceIf(test, (name) => name === names[test.speaker]),
  );
  const nontargets = Float32Array.from(tests, (test) =>
    confidenceIf({ ...test, scores: test.asStranger }, () => true),
  );
  return measureThresholds({ targets, nontargets }, (confidence) => confidence, minConfidence);
}
