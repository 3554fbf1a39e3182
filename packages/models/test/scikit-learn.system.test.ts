import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { loadFullCovariance, Mixture, refineGmm, trainGmm, type Gmm } from '../src/index.js';
import { clusters, covarianceOf, difference, toRows } from './data.js';

const script = fileURLToPath(new URL('scikit_learn_em.py', import.meta.url));
const covariancesOf = (gmm: Gmm) => Array.from(gmm.weights, (_, k) => covarianceOf(gmm, k));

test.each([
  ['diagonal', undefined],
  ['full', await loadFullCovariance()],
])('EM with %s covariances follows scikit-learn from the same start', (name, covariance) => {
  const python = process.env.WHOSPOKE_TEST_PYTHON;
  if (!python) throw new Error('Set WHOSPOKE_TEST_PYTHON to a Python that has scikit-learn');
  const iterations = 20;
  const { frames } = clusters(5, 3000, 7, 1, 1);
  const start = trainGmm<Gmm>(clusters(5, 500, 7, 1, 2).frames, { components: 5, covariance }).gmm;
  const input = JSON.stringify({
    covariance: name,
    iterations,
    frames: toRows(frames),
    weights: [...start.weights],
    means: toRows(start.means),
    covariances: covariancesOf(start),
  });
  const expected = JSON.parse(
    execFileSync(python, ['-W', 'ignore', script], { input, encoding: 'utf8' }),
  );

  const { gmm, logLikelihoods } = refineGmm(frames, start, {
    covariance,
    maxIterations: iterations,
    tolerance: 0,
  });
  expect(logLikelihoods[iterations - 1] - logLikelihoods[0]).toBeGreaterThan(1);
  expect(difference(logLikelihoods, expected.history)).toBeLessThan(1e-5);
  expect(difference(gmm.weights, expected.weights)).toBeLessThan(1e-4);
  expect(difference(gmm.means.data, expected.means)).toBeLessThan(1e-3);
  expect(difference(covariancesOf(gmm).flat(2), expected.covariances)).toBeLessThan(1e-3);
  expect(difference(new Mixture(gmm).logLikelihoods(frames), expected.logLikelihoods)).toBeLessThan(
    1e-3,
  );
});
