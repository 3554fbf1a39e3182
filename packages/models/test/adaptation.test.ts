import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  Adapter,
  Compensator,
  Mixture,
  QuantizedRows,
  Random,
  dot,
  mergeStatistics,
  multiply,
  normalize,
  quantize,
  rowOf,
  sliceRows,
  trainCompensation,
  trainUniversalModel,
  zeros,
} from '../src/index.js';
import { clusters, difference, normalMatrix, seeds, sum, toRows } from './data.js';

const normalVector = (length, random) => normalMatrix(1, length, random).data;
const restored = ({ values, scale }) => Float32Array.from(values, (value) => value * scale);

describe('quantized rows', () => {
  it('give the dot products and the sums of the naive formulas, at any size', () => {
    const sizes = [fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 70 })];
    fc.assert(
      fc.property(seeds, ...sizes, (seed, count, length) => {
        const random = new Random(seed);
        const rows = Array.from({ length: count }, () => quantize(normalVector(length, random)));
        const [vector, weights] = [normalVector(length, random), normalVector(count, random)];
        const prepared = new QuantizedRows(rows);
        const exact = rows.map(restored);
        const dots = exact.map((row) => sum(row.map((value, i) => value * vector[i])));
        const total = vector.map((_, i) => sum(exact.map((row, r) => row[i] * weights[r])));
        expect(difference(prepared.dot(vector), dots)).toBeLessThan(2e-3);
        expect(difference(prepared.combine(weights), total)).toBeLessThan(1e-5);
      }),
      { seed: 1 },
    );
  });

  it('do not overflow when every product of a long row is the greatest', () => {
    const ones = new Float32Array(50_000).fill(1);
    expect(new QuantizedRows([quantize(ones)]).dot(ones)[0] / ones.length).toBeCloseTo(1, 2);
  });

  it('keep zeros zero, and refuse a vector of another length', () => {
    const rows = new QuantizedRows([quantize(new Float32Array(3))]);
    expect([...rows.dot(new Float32Array(3))]).toEqual([0]);
    expect(() => rows.dot(new Float32Array(4))).toThrow(RangeError);
  });
});

describe('a universal model', async () => {
  const { frames } = clusters(4, 4000, 3, 4, 1);
  const basis = zeros(3, 3);
  for (let i = 0; i < 3; i++) basis.data[4 * i] = 1;
  const model = await trainUniversalModel(frames, { basis, components: 4, sharpness: 0.5 });
  const adapter = new Adapter(model);
  const shifted = (start, end, shift) => {
    const part = sliceRows(frames, start, end);
    return { ...part, data: part.data.map((value, at) => value + shift[at % 3]) };
  };
  const supervector = (part) => adapter.supervector(adapter.statistics(part));

  it('decorrelates the features within each cluster', async () => {
    const features = multiply(frames, model.projection);
    const own = toRows(features).filter((_, t) => t % 4 === 0);
    const centered = (i) => own.map((row) => row[i] - sum(own.map((r) => r[i])) / own.length);
    const [first, last] = [0, 2].map((i) => normalize(Float32Array.from(centered(i))));
    // The data have a correlation of 0.45.
    expect(Math.abs(dot(first, last))).toBeLessThan(0.25);
  });

  it('raises the posteriors to the power of its sharpness', async () => {
    const sharp = await trainUniversalModel(frames, { basis, components: 4, sharpness: 1 });
    const features = multiply(normalMatrix(20, 3, new Random(2)), model.projection);
    const expected = toRows(new Mixture(sharp.gmm).posteriors(features)).flatMap((row) =>
      row.map((posterior) => posterior ** 0.5 / sum(row.map(Math.sqrt))),
    );
    expect(difference(new Mixture(model.gmm).posteriors(features).data, expected)).toBeLessThan(
      1e-3,
    );
  });

  it('points one way for one source, and the other way for its opposite', () => {
    const first = supervector(shifted(0, 1000, [0.5, 0, 0]));
    expect(dot(first, supervector(shifted(1000, 2000, [0.5, 0, 0])))).toBeGreaterThan(0.8);
    expect(dot(first, supervector(shifted(1000, 2000, [-0.5, 0, 0])))).toBeLessThan(-0.8);
  });

  it('gives the same supervector from statistics that were gathered in parts', () => {
    const parts = [shifted(0, 130, [1, 0, 0]), shifted(130, 500, [1, 0, 0])];
    const merged = parts.map((part) => adapter.statistics(part)).reduce(mergeStatistics);
    const whole = supervector(shifted(0, 500, [1, 0, 0]));
    expect(difference(adapter.supervector(merged), whole)).toBeLessThan(1e-4);
  });
});

describe('compensation', async () => {
  const LENGTH = 200;
  const random = new Random(3);
  const nuisances = normalMatrix(3, LENGTH, random);
  const draw = (source) => {
    const moved = multiply(normalMatrix(1, 3, random), nuisances).data;
    return source.map((value, i) => value + 2 * moved[i] + 0.5 * random.normal());
  };
  const sourceOf = (count) => {
    const source = normalVector(LENGTH, random);
    return Array.from({ length: count }, () => draw(source));
  };
  const sources = Array.from({ length: 60 }, () => sourceOf(20));
  const compensation = await trainCompensation(sources, { directions: 6, blockSize: 100 });
  const compensator = new Compensator(compensation);
  const cosine = (a, b) =>
    dot(compensator.probe(a).vector, compensator.template(compensator.probe(b)));

  it('finds the directions in which circumstances move a source', () => {
    const directions = compensation.directions.map(restored);
    for (let row = 0; row < nuisances.rows; row++) {
      const nuisance = normalize(rowOf(nuisances, row).map((x, i) => x * compensation.weights[i]));
      expect(sum(directions.map((direction) => dot(direction, nuisance) ** 2))).toBeGreaterThan(
        0.95,
      );
    }
  });

  it('matches unheard sources that a plain cosine confuses', () => {
    const pairs = Array.from({ length: 30 }, () => sourceOf(2));
    const errors = (compare) =>
      pairs.filter(([clip, own]) =>
        pairs.some(([, other]) => compare(clip, other) > compare(clip, own)),
      ).length;
    expect(errors((a, b) => dot(normalize(a.slice()), normalize(b.slice())))).toBeGreaterThan(10);
    expect(errors(cosine)).toBe(0);
  });

  it('gives the cosine of the naively shrunk vectors', () => {
    const { center, weights, directions, gains } = compensation;
    const shrunk = (raw) =>
      normalize(
        directions.map(restored).reduce(
          (vector, direction, d) => {
            const removed = (1 - gains[d]) * dot(vector, direction);
            return vector.map((value, i) => value - removed * direction[i]);
          },
          raw.map((value, i) => (value - center[i]) * weights[i]),
        ),
      );
    const [a, b] = sourceOf(2);
    expect(cosine(a, b)).toBeCloseTo(dot(shrunk(a), shrunk(b)), 1);
    expect(cosine(a, a)).toBeCloseTo(1, 1);
  });
});
