import { errorRates, sorted, type ErrorRates, type TrialValues } from './sorted.js';

/** What a suggested threshold aims at. */
export const SUGGESTED_FALSE_ACCEPTS = 0.01;

/** Confidences that are easy to type. */
const CHOICES = [
  ...Array.from({ length: 99 }, (_, i) => (i + 1) / 100),
  ...[0.995, 0.998, 0.999, 0.9999, 0.99999, 0.999999],
];

export interface OperatingPoint extends ErrorRates {
  readonly minConfidence: number;
}

export interface Thresholds {
  readonly current: OperatingPoint;
  /** The fewest misses with at most 1% false accepts, or else the strictest threshold on offer. */
  readonly suggested: OperatingPoint;
}

/**
 * `confidenceOf` must rise with a trial's value.
 *
 * @example
 * const sigmoid = (llr) => 1 / (1 + Math.exp(-llr));
 * const { suggested } = measureThresholds({ targets, nontargets }, sigmoid, 0.8);
 */
export function measureThresholds(
  values: TrialValues,
  confidenceOf: (value: number) => number,
  current: number,
): Thresholds {
  const ascending = sorted(values);
  const at = (minConfidence: number): OperatingPoint => ({
    minConfidence,
    ...errorRates(ascending, (value) => value > -Infinity && confidenceOf(value) >= minConfidence),
  });
  const change = ({ minConfidence }: OperatingPoint): number => Math.abs(minConfidence - current);
  const points = CHOICES.map(at);
  const [suggested = points.at(-1)!] = points
    .filter(({ falseAccepts }) => falseAccepts <= SUGGESTED_FALSE_ACCEPTS)
    .sort((a, b) => a.misses - b.misses || change(a) - change(b));
  return { current: at(current), suggested };
}
