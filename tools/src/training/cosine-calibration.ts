// Fits and checks the calibration of cosine scores, for `neural` and for `ubm`.
import type { Random } from '@whospoke/models';
import {
  cohortsOf,
  confidences,
  cosineInputs,
  llrOf,
  type Calibration,
  type Side,
} from '@whospoke/pipeline/training';
import { fitCalibration, type Example } from './logistic-regression.js';

/** One test against one enrolled speaker. */
export interface CosineTrial {
  readonly score: number;
  readonly test: Side;
  readonly enrolled: Side;
}

/** One test against some candidates. `truth` is its speaker's place there, or −1 for a stranger. */
export interface OpenSetTest {
  readonly trials: readonly CosineTrial[];
  readonly truth: number;
}

const CANDIDATES = [1, 2, 3, 5, 10, 20, 30];
/** Strangers' trials to take from each test, so that long lists do not drown short ones. */
const STRANGERS_PER_TEST = 3;
const REPORTED_CONFIDENCES = [0.5, 0.7, 0.8, 0.9, 0.99];

/** A test against two random lists of each length: with its speaker, and without. */
export function openSetTests(
  all: readonly CosineTrial[],
  owner: number,
  random: Random,
): OpenSetTest[] {
  return CANDIDATES.filter((size) => size < all.length).flatMap((size) => {
    const strangers = [...random.sample(all.length)].filter((i) => i !== owner).slice(0, size);
    return [strangers, [owner, ...strangers.slice(1)]].map((candidates) => ({
      trials: candidates.map((i) => all[i]),
      truth: candidates.indexOf(owner),
    }));
  });
}

function inputsOf(trials: readonly CosineTrial[]): number[][] {
  const cohortOf = cohortsOf(trials.map(({ score }) => score));
  return trials.map(({ score, test, enrolled }) =>
    cosineInputs(score, test, enrolled, cohortOf(score)),
  );
}

export function fitCosineCalibration(tests: readonly OpenSetTest[]): Calibration {
  return fitCalibration(
    tests.flatMap(({ trials, truth }): Example[] => {
      const inputs = inputsOf(trials);
      if (truth >= 0) return [{ inputs: inputs[truth], isTarget: true }];
      return Array.from({ length: STRANGERS_PER_TEST }, (_, i) => ({
        inputs: inputs[i % inputs.length],
        isTarget: false,
      }));
    }),
  );
}

/** Per number of candidates and least confidence: "strangers named / speakers missed", in percent. */
export function operatingPoints(
  tests: readonly OpenSetTest[],
  calibration: Calibration,
): Record<string, Record<string, string>> {
  const answers = tests.map(({ trials, truth }) => {
    const llrs = Float32Array.from(inputsOf(trials), (inputs) => llrOf(calibration, inputs));
    const scores = trials.map(({ score }) => score);
    const best = scores.indexOf(Math.max(...scores));
    return { size: trials.length, truth, best, confidence: confidences(llrs)[best] };
  });
  const percent = <Item>(items: Item[], isFault: (item: Item) => boolean): string =>
    ((100 * items.filter(isFault).length) / items.length).toFixed(1);
  const table: Record<string, Record<string, string>> = {};
  for (const size of new Set(answers.map((answer) => answer.size))) {
    const strangers = answers.filter((answer) => answer.size === size && answer.truth < 0);
    const enrolled = answers.filter((answer) => answer.size === size && answer.truth >= 0);
    table[`${size} enrolled`] = {};
    for (const least of REPORTED_CONFIDENCES) {
      const named = percent(strangers, ({ confidence }) => confidence >= least);
      const missed = percent(
        enrolled,
        ({ confidence, best, truth }) => confidence < least || best !== truth,
      );
      table[`${size} enrolled`][least] = `${named} / ${missed}`;
    }
  }
  return table;
}
