import fc from 'fast-check';
import { determinant, inverse, Matrix as Dense } from 'ml-matrix';
import { describe, expect, test } from 'vitest';
import {
  loadFullCovariance,
  mergeStatistics,
  Mixture,
  MixtureSet,
  sliceRows,
  trainGmm,
  zeros,
  type Gmm,
  type Matrix,
} from '../src/index.js';
import { clusters, covarianceOf, difference, seeds, sum, toRows } from './data.js';

const full = await loadFullCovariance();

/** Frames by components: weight · N(frame), straight from the definition. */
function densities(gmm: Gmm, frames: Matrix): number[][] {
  const components = toRows(gmm.means).map((mean, k) => {
    const covariance = new Dense(covarianceOf(gmm, k));
    const scale =
      gmm.weights[k] / Math.sqrt((2 * Math.PI) ** mean.length * determinant(covariance));
    return { mean, scale, precision: inverse(covariance).to2DArray() };
  });
  return toRows(frames).map((frame) =>
    components.map(({ mean, scale, precision }) => {
      const offset = frame.map((x, i) => x - mean[i]);
      const terms = precision.flatMap((row, i) => row.map((p, j) => offset[i] * p * offset[j]));
      return scale * Math.exp(-sum(terms) / 2);
    }),
  );
}

describe.each([
  ['diagonal', undefined],
  ['full', full],
])('with %s covariances', (name, covariance) => {
  const fit = (frames: Matrix, components: number): Gmm =>
    trainGmm<Gmm>(frames, { components, covariance, maxIterations: 2, varianceFloor: 0.05 }).gmm;

  test('the kernel agrees with the definitions, for any sizes', () => {
    const sizes = [fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 9 })] as const;
    fc.assert(
      fc.property(...sizes, seeds, (components, dimensions, seed) => {
        const { frames } = clusters(3, 131, dimensions, 2, seed);
        const gmm = fit(frames, components);
        const joint = densities(gmm, frames);
        const logLikelihoods = joint.map((row) => Math.log(sum(row)));
        const posteriors = joint.map((row) => row.map((density) => density / sum(row)));
        const counts: number[] = [];
        const sums: number[] = [];
        const squares: number[] = [];
        toRows(gmm.means).forEach((mean, k) => {
          const offsets = toRows(frames).map((frame) => frame.map((x, i) => x - mean[i]));
          const weighted = (term: (x: number[]) => number) =>
            sum(offsets.map((x, t) => posteriors[t][k] * term(x)));
          counts.push(weighted(() => 1));
          for (let i = 0; i < dimensions; i++) {
            sums.push(weighted((x) => x[i]));
            const end = name === 'full' ? dimensions : i + 1;
            for (let j = i; j < end; j++) squares.push(weighted((x) => x[i] * x[j]));
          }
        });

        const mixture = new Mixture(gmm);
        const statistics = mixture.statistics(frames, { secondOrder: true });
        expect(difference(mixture.logLikelihoods(frames), logLikelihoods)).toBeLessThan(1e-4);
        expect(difference(mixture.posteriors(frames).data, posteriors.flat())).toBeLessThan(1e-4);
        expect(difference([statistics.logLikelihood], [sum(logLikelihoods)])).toBeLessThan(1e-5);
        expect(difference(statistics.counts, counts)).toBeLessThan(1e-4);
        expect(difference(statistics.sums, sums)).toBeLessThan(1e-3);
        expect(difference(statistics.squares, squares)).toBeLessThan(1e-3);
        expect(mixture.statistics(frames)).toEqual({ ...statistics, squares: new Float64Array() });
        const chosen = Array.from(mixture.classify(frames), (k, t) => posteriors[t][k]);
        expect(
          difference(
            chosen,
            posteriors.map((row) => Math.max(...row)),
          ),
        ).toBeLessThan(1e-4);
      }),
      { seed: 2, numRuns: 20 },
    );
  });

  test('a set scores as its members do alone', () => {
    const { frames } = clusters(4, 200, 5, 2, 3);
    const gmms = [1, 7, 4, 18].map((components) => fit(frames, components));
    const together = toRows(new MixtureSet(gmms).logLikelihoods(frames));
    gmms.forEach((gmm, index) => {
      const alone = new Mixture(gmm).logLikelihoods(frames);
      expect(
        difference(
          together.map((row) => row[index]),
          alone,
        ),
      ).toBeLessThan(1e-5);
    });
  });

  test('statistics of parts merge into those of the whole', () => {
    const { frames } = clusters(4, 200, 5, 2, 4);
    const mixture = new Mixture(fit(frames, 6));
    const of = (start: number, end: number) =>
      mixture.statistics(sliceRows(frames, start, end), { secondOrder: true });
    const merged = [of(0, 0), of(0, 77), of(77, 200)].reduce(mergeStatistics);
    expect(merged.frames).toBe(200);
    expect(merged.logLikelihood).toBeCloseTo(of(0, 200).logLikelihood, 8);
    for (const key of ['counts', 'sums', 'squares'] as const) {
      expect(difference(merged[key], of(0, 200)[key])).toBeLessThan(1e-10);
    }
  });

  test('data far from zero loses no precision', () => {
    const { frames } = clusters(3, 200, 4, 2, 5);
    const shifted = { ...frames, data: frames.data.map((x) => x + 10_000) };
    const gmm = fit(shifted, 3);
    const expected = densities(gmm, shifted).map((row) => Math.log(sum(row)));
    expect(difference(new Mixture(gmm).logLikelihoods(shifted), expected)).toBeLessThan(1e-5);
  });

  test('a frame whose density underflows still has a log-likelihood and posteriors', () => {
    const mixture = new Mixture(fit(clusters(3, 200, 2, 2, 6).frames, 3));
    const outlier = { rows: 1, columns: 2, data: new Float32Array([1e4, -1e4]) };
    expect(mixture.logLikelihoods(outlier)[0]).toBeLessThan(-1e6);
    expect(mixture.logLikelihoods(outlier)[0]).toBeGreaterThan(-1e10);
    expect(sum(mixture.posteriors(outlier).data)).toBeCloseTo(1, 5);
  });
});

test('statistics leave out posteriors up to the least asked for', () => {
  const { frames } = clusters(3, 200, 2, 1, 7);
  const mixture = new Mixture(trainGmm(frames, { components: 5 }).gmm);
  const kept = mixture.posteriors(frames).data.filter((posterior) => posterior > 0.25);
  expect(sum(kept)).toBeLessThan(190);
  expect(sum(mixture.statistics(frames, { leastPosterior: 0.25 }).counts)).toBeCloseTo(
    sum(kept),
    6,
  );
});

test('frames and models that do not fit together are refused', () => {
  const { frames } = clusters(2, 50, 3, 2, 0);
  const { gmm } = trainGmm(frames, { components: 2 });
  expect(() => new Mixture(gmm).logLikelihoods(zeros(1, 4))).toThrow('Expected 3 columns, not 4');
  const other = trainGmm(frames, { components: 2, covariance: full }).gmm;
  expect(() => new MixtureSet([gmm, other])).toThrow('cannot share a set');
});
