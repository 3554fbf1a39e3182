import { Fbank, fbank, joinRows } from '@whospoke/dsp';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { largestDifference } from './signals.js';

const sweep = (length: number) =>
  new Float32Array(length).map((_, i) => 0.2 + 0.5 * Math.sin(i * i * 1e-3));

/** One frame by Kaldi's definitions, with a plain DFT. */
function naiveFrame(samples: Float32Array) {
  const mean = samples.reduce((sum, x) => sum + x) / 400;
  const frame = [...samples].map(
    (x, n) =>
      (x - mean - 0.97 * (samples[Math.max(n - 1, 0)] - mean)) *
      (0.5 - 0.5 * Math.cos((2 * Math.PI * n) / 399)) ** 0.85,
  );
  const part = (k, wave) =>
    frame.reduce((sum, x, n) => sum + x * wave((2 * Math.PI * k * n) / 512), 0);
  const powers = Array.from(
    { length: 256 },
    (_, k) => part(k, Math.cos) ** 2 + part(k, Math.sin) ** 2,
  );
  const mel = (hz) => 1127 * Math.log(1 + hz / 700);
  const position = (k) => (81 * (mel(31.25 * k) - mel(20))) / (mel(8000) - mel(20));
  return Float32Array.from({ length: 80 }, (_, band) =>
    Math.log(
      Math.max(
        2 ** -23,
        powers.reduce(
          (sum, power, k) => sum + power * Math.max(0, 1 - Math.abs(position(k) - band - 1)),
          0,
        ),
      ),
    ),
  );
}

it.each([0, 7])("follows Kaldi's definitions in frame %i", (frame) => {
  const samples = sweep(1600);
  const row = fbank(samples).data.subarray(80 * frame, 80 * (frame + 1));
  expect(
    largestDifference(row, naiveFrame(samples.subarray(160 * frame, 160 * frame + 400))),
  ).toBeLessThan(1e-4);
});

it('keeps only whole frames, and floors silence', () => {
  expect([0, 399, 400, 559, 560].map((length) => fbank(sweep(length)).rows)).toEqual([
    0, 0, 1, 1, 2,
  ]);
  expect(new Set(fbank(new Float32Array(800)).data)).toEqual(
    new Set([Math.fround(Math.log(2 ** -23))]),
  );
});

it('does not depend on how the stream is cut', () => {
  const property = fc.property(fc.array(fc.nat(900), { maxLength: 8 }), (sizes) => {
    const samples = sweep(sizes.reduce((sum, size) => sum + size, 0));
    const stage = new Fbank();
    let at = 0;
    const parts = sizes.map((size) => stage.push(samples.subarray(at, (at += size))));
    expect(joinRows([...parts, stage.finish()])).toEqual(fbank(samples));
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
