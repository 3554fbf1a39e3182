import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Resampler } from '@whospoke/dsp';
import { agreement, concat, rms, same, tone } from './helpers.js';

function resample(chunks, fromRate, toRate) {
  const resampler = new Resampler(fromRate, toRate);
  return concat(...chunks.map((chunk) => resampler.push(chunk)), resampler.finish());
}

const middle = (samples) => samples.subarray(500, -500);

it.each([8000, 11_025, 16_000, 22_050, 44_100, 44_101, 48_000, 768_000])(
  'keeps the level and phase of a tone from %i Hz',
  (rate) => {
    const output = resample([tone(3000, rate)], rate);
    expect(output).toHaveLength(16_000);
    expect(agreement(middle(output), middle(tone(3000, 16_000)))).toBeGreaterThan(65);
  },
);

it.each([9500, 12_000, 20_000])('stops %i Hz from folding into the speech band', (hertz) => {
  expect(rms(middle(resample([tone(hertz, 44_100)], 44_100)))).toBeLessThan(2e-5);
});

it('gives the same samples, and as many as promised, for any rates and any chunking', () => {
  const rate = fc.oneof(
    fc.constantFrom(8000, 16_000, 44_100),
    fc.integer({ min: 1000, max: 200_000 }),
  );
  const signal = tone(440, 40_000);
  const cuts = fc.array(fc.nat(signal.length), { minLength: 1, maxLength: 8 });
  const property = fc.property(rate, rate, cuts, (from, to, places) => {
    const ends = places.toSorted((a, b) => a - b);
    const chunks = ends.map((end, i) => signal.subarray(ends[i - 1] ?? 0, end));
    const whole = resample([signal.subarray(0, ends.at(-1))], from, to);
    expect(whole).toHaveLength(Math.ceil((ends.at(-1) * to) / from));
    expect(same(resample(chunks, from, to), whole)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

it('keeps apart two streams that run in turns', () => {
  const [a, b] = [new Resampler(44_100), new Resampler(44_100)];
  const signal = tone(440, 44_100);
  const start = a.push(signal.subarray(0, 9999));
  b.push(tone(1000, 44_100));
  const whole = concat(start, a.push(signal.subarray(9999)), a.finish());
  expect(same(whole, resample([signal], 44_100))).toBe(true);
});
