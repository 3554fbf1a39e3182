import { Random } from '@whospoke/models';
import { expect, it } from 'vitest';
import { fitCalibration } from '../src/training/logistic-regression.js';

/** Scores from two unit Gaussians, `distance` apart: ln ratio = distance · x − distance² / 2. */
function scores(distance: number) {
  const random = new Random(0);
  return Array.from({ length: 40_000 }, (_, i) => ({
    isTarget: i % 4 === 0,
    score: random.normal() + (i % 4 === 0 ? distance : 0),
  }));
}

it('recovers the log-likelihood ratio of two Gaussians', () => {
  const { bias, weights } = fitCalibration(
    scores(2).map(({ isTarget, score }) => ({ isTarget, inputs: [score] })),
  );
  expect(weights[0]).toBeCloseTo(2, 1);
  expect(bias).toBeCloseTo(-2, 1);
});

it('converges where whole Newton steps overshoot', () => {
  const { bias, weights } = fitCalibration(
    scores(2).map(({ isTarget, score }) => ({ isTarget, inputs: [score, Math.abs(score - 1)] })),
  );
  expect(weights[0]).toBeCloseTo(2, 0);
  expect(weights[1]).toBeCloseTo(0, 0);
  expect(bias).toBeCloseTo(-2, 1);
});
