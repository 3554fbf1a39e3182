import {
  Random,
  agglomerate,
  averageLinkage,
  multiply,
  renumber,
  wardLinkage,
  zeros,
  type Matrix,
} from '@whospoke/models';
import { expect, it } from 'vitest';

function points(rows: number, seed: number) {
  const random = new Random(seed);
  const { data } = zeros(rows, 3);
  return { rows, columns: 3, data: data.map(() => random.normal()) };
}
const products = (of: Matrix) => multiply(of, of, { transposeRight: true });
const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);

/** Tries every pair of groups at every step, down to `count` groups. */
function naive(size: number, count: number, gain: (a: number[], b: number[]) => number) {
  let groups = Array.from({ length: size }, (_, i) => [i]);
  while (groups.length > count) {
    const pairs = groups.flatMap((a, i) => groups.slice(0, i).map((b) => [a, b]));
    const [[a, b]] = pairs.sort((x, y) => gain(y[0], y[1]) - gain(x[0], x[1]));
    groups = [...groups.filter((group) => group !== a && group !== b), [...a, ...b]];
  }
  return renumber(Array.from({ length: size }, (_, i) => groups.findIndex((g) => g.includes(i))));
}

it.each([1, 2, 3, 4])('merges by the weighted mean of all pairs (seed %d)', (seed) => {
  const similarities = products(points(16, seed));
  const weights = Array.from({ length: 16 }, (_, i) => 1 + (i % 5));
  const total = (group: number[]) => sum(group.map((i) => weights[i]));
  const mean = (a: number[], b: number[]) =>
    sum(a.flatMap((i) => b.map((j) => weights[i] * weights[j] * similarities.data[16 * i + j]))) /
    (total(a) * total(b));
  const linkage = averageLinkage(Infinity);
  for (const count of [2, 5]) {
    const options = { weights, linkage: averageLinkage(100), max: count };
    expect(agglomerate(similarities, options)).toEqual(naive(16, count, mean));
  }
  expect(new Set(agglomerate(similarities, { linkage })).size).toBe(16);
});

it.each([1, 2, 3, 4])("adds the least scatter with Ward's linkage (seed %d)", (seed) => {
  const items = points(16, seed);
  const scatter = (group: number[]) =>
    sum(
      [0, 1, 2].flatMap((axis) => {
        const values = group.map((i) => items.data[3 * i + axis]);
        return values.map((value) => (value - sum(values) / values.length) ** 2);
      }),
    );
  expect(agglomerate(products(items), { linkage: wardLinkage, max: 4 })).toEqual(
    naive(16, 4, (a, b) => scatter(a) + scatter(b) - scatter([...a, ...b])),
  );
});

it('stops at the threshold, within the bounds given', () => {
  // prettier-ignore
  const data = new Float32Array([
    1, 0.1, 0.9, 0.2,
    0.1, 1, 0.1, 0.7,
    0.9, 0.1, 1, 0.2,
    0.2, 0.7, 0.2, 1,
  ]);
  const cluster = (bounds = {}) =>
    agglomerate({ rows: 4, columns: 4, data }, { linkage: averageLinkage(0.5), ...bounds });
  expect(cluster()).toEqual([0, 1, 0, 1]);
  expect(cluster({ min: 3 })).toEqual([0, 1, 0, 2]);
  expect(cluster({ min: 9 })).toEqual([0, 1, 2, 3]);
  expect(cluster({ max: 1 })).toEqual([0, 0, 0, 0]);
});

it('takes no items, and refuses a matrix that is not square', () => {
  expect(agglomerate(zeros(0, 0), { linkage: wardLinkage })).toEqual([]);
  expect(() => agglomerate(zeros(2, 3), { linkage: wardLinkage })).toThrow(RangeError);
});
