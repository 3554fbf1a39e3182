import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Quantizer, Random, trainCodebook, zeros } from '../src/index.js';
import { clusters, difference, normalMatrix, seeds, squaredDistance, toRows } from './data.js';

test('each frame gets its nearest centre', () => {
  const size = fc.integer({ min: 1, max: 40 });
  fc.assert(
    fc.property(size, size, seeds, (codes, dimensions, seed) => {
      const random = new Random(seed);
      const codebook = normalMatrix(codes, dimensions, random);
      const frames = normalMatrix(70, dimensions, random);
      const distances = toRows(frames).map((frame) =>
        toRows(codebook).map((center) => squaredDistance(frame, center)),
      );
      const chosen = Array.from(
        new Quantizer(codebook).quantize(frames),
        (code, t) => distances[t][code],
      );
      expect(
        difference(
          chosen,
          distances.map((row) => Math.min(...row)),
        ),
      ).toBeLessThan(1e-5);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('k-means finds well-separated centres, and a seed repeats them', async () => {
  const { frames, centers } = clusters(6, 3000, 5, 10, 1);
  const codebook = await trainCodebook(frames, { size: 6, seed: 3 });
  for (const center of toRows(centers)) {
    expect(Math.min(...toRows(codebook).map((row) => squaredDistance(row, center)))).toBeLessThan(
      0.2,
    );
  }
  expect(await trainCodebook(frames, { size: 6, seed: 3 })).toEqual(codebook);
});

test('too few distinct rows give a smaller codebook, not repeated centres', async () => {
  const frames = zeros(5000, 2);
  expect(await trainCodebook(frames, { size: 4 })).toEqual(zeros(1, 2));
  frames.data[0] = 1;
  expect(toRows(await trainCodebook(frames, { size: 4 })).sort()).toEqual([
    [0, 0],
    [1, 0],
  ]);
});
