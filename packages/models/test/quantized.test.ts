import fc from 'fast-check';
import { expect, test } from 'vitest';
import { QuantizedRows, Random, quantize } from '../src/index.js';
import { seeds } from './data.js';

test('any number of quantized rows give the dot products of the values that they hold', () => {
  const [counts, lengths] = [fc.integer({ min: 1, max: 11 }), fc.integer({ min: 1, max: 100 })];
  fc.assert(
    fc.property(counts, lengths, seeds, (count, length, seed) => {
      const random = new Random(seed);
      const draw = () => Float32Array.from({ length }, () => random.normal());
      const rows = Array.from({ length: count }, () => quantize(draw()));
      const vector = draw();
      const products = new QuantizedRows(rows).dot(vector);
      rows.forEach(({ values, scale }, row) => {
        const expected = vector.reduce((sum, value, i) => sum + value * values[i] * scale, 0);
        expect(products[row]).toBeCloseTo(expected, 2);
      });
    }),
    { seed: 1 },
  );
});
