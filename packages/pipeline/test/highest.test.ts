import { Random } from '@whospoke/models';
import { expect, test } from 'vitest';
import { highest } from '../src/core/highest.js';

test('highest agrees with a stable sort, for any count, with ties and infinities', () => {
  const random = new Random(1);
  for (const length of [0, 1, 7, 500]) {
    const values = new Float32Array(length).map((_, i) =>
      i % 5 === 0 ? -Infinity : Math.round(4 * random.normal()),
    );
    const sorted = [...values.keys()].sort((a, b) => values[b] - values[a] || 0);
    for (const count of [0, 1, 2, 30, length, Infinity]) {
      expect(highest(values, count)).toEqual(sorted.slice(0, count));
    }
  }
});
