// From a score and its quality measures to a log-likelihood ratio (LLR), by logistic regression.
import type { Quality } from './method.js';

/** ln p(inputs | the candidate) / p(inputs | a stranger) = bias + weights · inputs. */
export interface Calibration {
  readonly bias: number;
  readonly weights: readonly number[];
}

export function llrOf({ bias, weights }: Calibration, inputs: readonly number[]): number {
  let sum = bias;
  for (let i = 0; i < weights.length; i++) sum += inputs[i] * weights[i];
  return sum;
}

/** The quality measures of one side of a trial. Each band has a calibration of its own. */
export type Side = Omit<Quality, 'band'>;

/** How a test scores against people other than the candidate. */
export interface Cohort {
  readonly size: number;
  /** Of the better half of their scores. */
  readonly mean: number;
}

/** A longer enrolment than the calibration has seen makes nothing surer. */
const MOST_ENROLLED_SECONDS = 30;
/** Scores go on growing up to here, a stranger's too, so the allowance for length must follow them. */
const MOST_TEST_SECONDS = 120;
/** A cohort of this size is half believed. */
const HALF_COHORT = 2;

const shortness = (seconds: number, most: number): number =>
  1 / Math.sqrt(1 + Math.min(seconds, most));

/**
 * What the LLR of a cosine score depends on. Scores grow with the length of both sides. They also
 * grow for everyone who shares a language or a room, which the cohort of the other candidates gives
 * away. With few of those, the background's cohort has to stand in for them.
 */
export function cosineInputs(score: number, test: Side, enrolled: Side, cohort: Cohort): number[] {
  const noCohort = HALF_COHORT / (cohort.size + HALF_COHORT);
  const shortTest = shortness(test.seconds, MOST_TEST_SECONDS);
  const shortEnrollment = shortness(enrolled.seconds, MOST_ENROLLED_SECONDS);
  return [
    score,
    score * shortTest,
    score * shortEnrollment,
    score * noCohort,
    shortTest,
    shortEnrollment,
    (1 - noCohort) * cohort.mean,
    noCohort,
    test.cohortMean,
    enrolled.cohortMean,
    noCohort * test.cohortMean,
    noCohort * enrolled.cohortMean,
  ];
}

/** Past this many scores, their median is taken from a sample. The mean above it hardly moves. */
const MEDIAN_SAMPLE = 512;

/** From one of a test's scores to the cohort of all its others. */
export function cohortsOf(scores: ArrayLike<number>): (score: number) => Cohort {
  const { length } = scores;
  const sample = new Float32Array(Math.min(length, MEDIAN_SAMPLE));
  for (let i = 0; i < sample.length; i++) {
    sample[i] = scores[Math.floor((i * length) / sample.length)];
  }
  const median = sample.sort()[(sample.length - 1) >> 1];
  let excess = 0;
  for (let i = 0; i < length; i++) excess += Math.max(0, scores[i] - median);
  const count = length >> 1;
  return (score) => ({
    size: length - 1,
    mean: count > 0 ? median + (excess - Math.max(0, score - median)) / count : 0,
  });
}
