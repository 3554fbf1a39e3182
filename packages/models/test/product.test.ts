import fc from 'fast-check';
import { Matrix as Dense } from 'ml-matrix';
import { expect, test } from 'vitest';
import {
  kernelMemoryBytes,
  Mixture,
  multiply,
  PreparedMatrix,
  Random,
  trainGmm,
  transpose,
  zeros,
} from '../src/index.js';
import { difference, normalMatrix, seeds, toRows } from './data.js';

test('products of any shape, transposed or prepared, equal those in float64', () => {
  const size = fc.integer({ min: 1, max: 70 });
  fc.assert(
    fc.property(size, size, size, seeds, (rows, depth, columns, seed) => {
      const random = new Random(seed);
      const left = normalMatrix(rows, depth, random);
      const right = normalMatrix(depth, columns, random);
      const expected = new Dense(toRows(left)).mmul(new Dense(toRows(right))).to1DArray();
      for (const product of [
        multiply(left, right),
        multiply(transpose(left), right, { transposeLeft: true }),
        multiply(left, transpose(right), { transposeRight: true }),
        new PreparedMatrix(right).leftMultiply(left),
      ]) {
        expect(product).toMatchObject({ rows, columns });
        expect(difference(product.data, expected)).toBeLessThan(2e-5);
      }
    }),
    { seed: 1, numRuns: 50 },
  );
});

test('empty sides give empty or zero products', () => {
  expect(multiply(zeros(0, 3), zeros(3, 2))).toEqual(zeros(0, 2));
  expect(multiply(zeros(2, 0), zeros(0, 3))).toEqual(zeros(2, 3));
});

test('shapes that do not fit are refused', () => {
  expect(() => multiply(zeros(2, 3), zeros(4, 2))).toThrow('Expected 4 columns, not 3');
  expect(() => new PreparedMatrix({ ...zeros(2, 2), rows: 3 })).toThrow('cannot hold 4 values');
});

test('memory stops growing while models come and go, and those still in use stay right', () => {
  const random = new Random(0);
  const frames = normalMatrix(50, 512, random);
  const mixture = new Mixture(trainGmm(frames, { components: 2 }).gmm);
  const expected = mixture.logLikelihoods(frames);
  const megabyte = normalMatrix(512, 512, random);
  const churn = (count: number) => {
    for (let i = 0; i < count; i++) {
      new PreparedMatrix(megabyte).leftMultiply(zeros(1, 512));
      if (i % 20 === 0) expect(mixture.logLikelihoods(frames)).toEqual(expected);
    }
    return kernelMemoryBytes();
  };
  const settled = churn(100);
  expect(settled).toBeLessThan(40 * 2 ** 20);
  expect(churn(400) - settled).toBeLessThan(2 ** 20);
});
