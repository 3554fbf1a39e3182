import { expect, test } from 'vitest';
import { columnMoments, Random } from '../src/index.js';
import { normalMatrix } from './data.js';

test('normal numbers have mean 0 and variance 1', () => {
  const { mean, variance } = columnMoments(normalMatrix(50_000, 1, new Random(0)));
  expect(mean[0]).toBeCloseTo(0, 1);
  expect(variance[0]).toBeCloseTo(1, 1);
});

test('a sample repeats nothing and favours nothing', () => {
  const random = new Random(1);
  const counts = new Array<number>(10).fill(0);
  for (let draw = 0; draw < 5000; draw++) {
    for (const number of new Set(random.sample(10, 4))) counts[number]++;
  }
  expect(counts.reduce((a, b) => a + b)).toBe(20_000);
  for (const count of counts) expect(Math.abs(count - 2000)).toBeLessThan(150);
});
