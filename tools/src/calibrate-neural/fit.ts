import { dot, type Random } from '@whospoke/models';
import { conditionOf, type Calibration, type Condition } from '@whospoke/pipeline/training';
import { between } from '../channels/channel.js';
import {
  fitCosineCalibration,
  openSetTests,
  type OpenSetTest,
} from '../training/cosine-calibration.js';
import type { Round } from './rounds.js';

/**
 * Speakers of a language that the network hardly knows, or on one odd microphone, have a part of
 * their embeddings in common. The corpus has too few such groups, so some tests are given a common
 * part, of up to this share.
 */
const MOST_IN_COMMON = 0.3;
const SHARE_WITH_COMMON_PART = 0.3;

export interface ConditionedTest extends OpenSetTest {
  readonly condition: Condition;
}

/** `inCommon` draws the share of a test's embeddings that they have in common. */
export function testsOf(
  rounds: readonly Round[],
  random: Random,
  inCommon: () => number,
): ConditionedTest[] {
  return rounds.flatMap(({ enrolled, tests }) =>
    tests.flatMap((clips, owner) =>
      clips.flatMap((test) => {
        const condition = conditionOf(test.band, enrolled[owner][test.band].band);
        const common = inCommon();
        const trials = enrolled.map(({ [test.band]: speaker }) => {
          const cosine = common + (1 - common) * dot(test.vector, speaker.vector);
          return { score: 100 * cosine, test, enrolled: speaker };
        });
        return openSetTests(trials, owner, random).map((each) => ({ ...each, condition }));
      }),
    ),
  );
}

export function fit(rounds: readonly Round[], random: Random): Record<Condition, Calibration> {
  const tests = testsOf(rounds, random, () =>
    random.uniform() < SHARE_WITH_COMMON_PART ? between(random, 0, MOST_IN_COMMON) : 0,
  );
  const [wide, narrow, cross] = ['wide', 'narrow', 'cross'].map((condition) => {
    const { bias, weights } = fitCosineCalibration(
      tests.filter((test) => test.condition === condition),
    );
    // The rest are for a background cohort, which this method lacks.
    return { bias, weights: weights.slice(0, weights.findLastIndex(Boolean) + 1) };
  });
  return { wide, narrow, cross };
}
