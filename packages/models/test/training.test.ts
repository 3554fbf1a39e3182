import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  columnMoments,
  loadFullCovariance,
  Mixture,
  refineGmm,
  selectRows,
  trainGmm,
  trainHcGmm,
  zeros,
  type Gmm,
} from '../src/index.js';
import { clusters, covarianceOf, difference, seeds, squaredDistance, sum, toRows } from './data.js';

const full = await loadFullCovariance();

describe.each([
  ['diagonal', undefined],
  ['full', full],
])('with %s covariances', (_name, covariance) => {
  test('EM never lowers the likelihood beyond rounding, even against the floor', () => {
    const floors = fc.constantFrom(0.01, 0.3);
    fc.assert(
      fc.property(
        fc.integer({ min: 1, max: 12 }),
        floors,
        seeds,
        (components, varianceFloor, seed) => {
          const { frames } = clusters(4, 300, 4, 2, seed);
          const options = { components, covariance, varianceFloor, seed, tolerance: 0 };
          const { logLikelihoods } = trainGmm<Gmm>(frames, { ...options, maxIterations: 25 });
          expect(logLikelihoods).toHaveLength(25);
          const gains = logLikelihoods.slice(1).map((value, i) => value - logLikelihoods[i]);
          expect(Math.min(...gains)).toBeGreaterThan(-2e-5);
        },
      ),
      { seed: 1, numRuns: 25 },
    );
  });

  test('EM recovers the parameters that the frames were drawn from', () => {
    const { frames, centers } = clusters(4, 8000, 3, 6, 7);
    const { gmm, converged } = trainGmm<Gmm>(frames, { components: 4, covariance });
    expect(converged).toBe(true);
    expect(difference(gmm.weights, [0.25, 0.25, 0.25, 0.25])).toBeLessThan(0.01);
    for (const center of toRows(centers)) {
      const distances = toRows(gmm.means).map((mean) => squaredDistance(mean, center));
      expect(Math.min(...distances)).toBeLessThan(0.01);
    }
    const tilt = covariance ? 0.5 : 0;
    expect(
      difference(covarianceOf(gmm, 0).flat(), [1.25, 0, tilt, 0, 1, 0, tilt, 0, 1]),
    ).toBeLessThan(0.1);
  });

  test('repeated rows, a single frame and all zeros give finite models', () => {
    const value = fc.oneof(fc.constant(0), fc.float({ min: -1e6, max: 1e6, noNaN: true }));
    const distinct = fc.array(fc.tuple(value, value, value), { minLength: 1, maxLength: 3 });
    fc.assert(
      fc.property(distinct, fc.integer({ min: 1, max: 40 }), (rows, length) => {
        const source = { rows: rows.length, columns: 3, data: new Float32Array(rows.flat()) };
        const frames = selectRows(
          source,
          Array.from({ length }, (_, t) => t % rows.length),
        );
        for (const { gmm } of [
          trainGmm<Gmm>(frames, { components: 8, covariance }),
          trainHcGmm<Gmm>(frames, { covariance }),
          trainHcGmm<Gmm>(frames, { covariance, criterion: 'paper' }),
        ]) {
          expect(gmm.weights.length).toBeLessThanOrEqual(rows.length);
          expect(sum(gmm.weights)).toBeCloseTo(1, 4);
          expect(new Mixture(gmm).logLikelihoods(frames).every(Number.isFinite)).toBe(true);
        }
      }),
      {
        seed: 2,
        numRuns: 150,
        examples: [
          [[[0, 0, 0]], 1],
          [[[0, 0, 0]], 40],
        ],
      },
    );
  });

  test('a seed repeats a model, which is plain data', () => {
    const { frames } = clusters(5, 2000, 4, 1, 1);
    const train = (seed: number) => trainHcGmm<Gmm>(frames, { covariance, seed });
    expect(structuredClone(train(1))).toStrictEqual(train(1));
    expect(train(2)).not.toEqual(train(1));
  });

  test('the default criterion recovers the count of well-separated clusters', () => {
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 12 }), seeds, (count, seed) => {
        const { frames } = clusters(count, 150 * count, 10, 8, seed);
        expect(trainHcGmm<Gmm>(frames, { covariance, seed }).gmm.weights).toHaveLength(count);
      }),
      { seed: 3, numRuns: 15 },
    );
  });
});

describe('the split tree', () => {
  test("the paper's index recovers the count of well-separated clusters", () => {
    fc.assert(
      fc.property(fc.integer({ min: 2, max: 12 }), seeds, (count, seed) => {
        const { frames } = clusters(count, 150 * count, 10, 8, seed);
        expect(trainHcGmm(frames, { criterion: 'paper', seed }).gmm.weights).toHaveLength(count);
      }),
      { seed: 4, numRuns: 15 },
    );
  });

  test('gains and indices are those worked out by hand', () => {
    // Splitting {0, 2, 10, 12 | 100, 104} gains 12288, then {0, 2 | 10, 12} 100, then {100 | 104} 8.
    const frames = { rows: 6, columns: 1, data: new Float32Array([0, 2, 10, 12, 100, 104]) };
    const { trace, gmm } = trainHcGmm(frames, { criterion: 'paper', maxClusters: 3 });
    expect(trace).toMatchObject([
      { clusters: 1, scatter: expect.closeTo(12400), gain: 0, index: null },
      {
        clusters: 2,
        scatter: expect.closeTo(112),
        gain: expect.closeTo(12288),
        index: expect.closeTo(122.88),
      },
      {
        clusters: 3,
        scatter: expect.closeTo(12),
        gain: expect.closeTo(100),
        index: expect.closeTo(12.5),
      },
    ]);
    expect(difference(gmm.means.data.toSorted(), [6, 102])).toBeLessThan(1e-5);
  });

  test("the trace has every level, and the first level's BIC is that of one Gaussian", () => {
    const { frames } = clusters(3, 900, 4, 2, 5);
    const { trace } = trainHcGmm(frames, { maxClusters: 10 });
    expect(trace.map((step) => step.clusters)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
    const deviance =
      900 * sum(columnMoments(frames).variance.map((v) => Math.log(2 * Math.PI * v) + 1));
    expect(trace[0].bic).toBeCloseTo(deviance + 8 * Math.log(900), 1);
  });
});

test('variances keep to the floor', () => {
  const { frames } = clusters(4, 400, 3, 20, 0);
  const { gmm } = trainGmm(frames, { components: 4, varianceFloor: 0.5 });
  const floors = columnMoments(frames).variance.map((variance) => variance / 2);
  for (const variances of toRows(gmm.variances)) {
    expect(difference(variances, floors)).toBeLessThan(1e-6);
  }
});

test('a component that no frame belongs to does no harm', () => {
  const { frames } = clusters(1, 100, 1, 0, 0);
  const column = (...values: number[]) => ({ rows: 2, columns: 1, data: new Float32Array(values) });
  const weights = new Float32Array([0.5, 0.5]);
  const { gmm } = refineGmm(frames, {
    covariance: 'diagonal',
    weights,
    means: column(0, 50),
    variances: column(1, 1),
  });
  expect(gmm.weights[0]).toBeCloseTo(1);
  expect(gmm.means.data[0]).toBeCloseTo(columnMoments(frames).mean[0], 4);
  expect(new Mixture(gmm).logLikelihoods(frames).every(Number.isFinite)).toBe(true);
});

test('bad frames and options are refused by name', () => {
  const frames = zeros(5, 2);
  expect(() => trainGmm(zeros(0, 2), { components: 1 })).toThrow('number of frames');
  expect(() => trainGmm(frames, { components: 1.5 })).toThrow('components');
  expect(() => trainGmm(frames, { components: 1, varianceFloor: 0 })).toThrow('varianceFloor');
  expect(() => trainHcGmm(frames, { criterion: 'aic' as 'bic' })).toThrow('bic or paper');
  const { gmm } = trainGmm(frames, { components: 1, covariance: full });
  expect(() => refineGmm(frames, gmm)).toThrow("the model's is full");
  frames.data[3] = NaN;
  expect(() => trainGmm(frames, { components: 1 })).toThrow('Column 1');
});
