import fc from 'fast-check';
import { expect, it } from 'vitest';
import { loadAudio } from '@whospoke/dsp';
import { agreement, concat, piped, same, tone, voice } from './helpers.js';

const RATE = 16_000;
const [awb, slt] = (await Promise.all(['awb', 'slt'].map(voice))).map((one) =>
  one.slice(0, 4 * RATE),
);
const silence = new Float32Array(awb.length);
const mono = (samples, options) => loadAudio({ samples, sampleRate: RATE }, options);
const scaled = (samples, gain) => samples.map((value) => value * gain);
const added = (a, b) => a.map((value, i) => value + b[i]);

function hiss(length, level) {
  let state = 1;
  return new Float32Array(length).map(
    () => level * ((state = (state * 48_271) % 2_147_483_647) / 2 ** 30 - 1),
  );
}

it.each([
  ['the same', awb],
  ['silent', silence],
  ['in opposite phase', scaled(awb, -1)],
  ['a late, weaker echo', concat(new Float32Array(40), scaled(awb, 0.4)).slice(0, awb.length)],
  ['hiss', hiss(awb.length, 0.02)],
  ['hum', tone(50, RATE, 4, 0.3)],
  ['a constant', silence.map(() => 0.5)],
])('keeps the voice whole when the other channel is %s', async (_, other) => {
  for (const channels of [
    [awb, other],
    [other, awb],
  ]) {
    const [samples, expected] = [(await mono(channels)).subarray(RATE / 2), awb.subarray(RATE / 2)];
    const either = [expected, scaled(expected, -1)].map((one) => agreement(samples, one));
    expect(Math.max(...either)).toBeGreaterThan(30);
  }
});

it('finds the voice among six channels', async () => {
  expect(
    agreement(await mono([silence, silence, awb, silence, silence, silence]), awb),
  ).toBeGreaterThan(60);
});

it.each([1, 0.01])('keeps a second person who starts late at gain %f', async (gain) => {
  const left = added(concat(awb, silence), hiss(2 * awb.length, 0.003));
  const right = concat(silence, scaled(slt, gain));
  const samples = await mono([left, right]);
  expect(agreement(samples.subarray(0, awb.length), left)).toBeGreaterThan(60);
  expect(agreement(samples.subarray(4.5 * RATE), right.subarray(4.5 * RATE))).toBeGreaterThan(30);
});

it('keeps two people who leak into each other’s microphone', async () => {
  const [first, second] = [concat(awb, silence), concat(silence, slt)];
  const samples = await mono([
    added(first, scaled(second, -0.2)),
    added(second, scaled(first, -0.2)),
  ]);
  expect(agreement(samples, concat(awb, slt))).toBeGreaterThan(25);
});

it('reads a chosen channel alone', async () => {
  expect(same(await mono([awb, slt], { channel: 2 }), slt)).toBe(true);
});

it('does not depend on how the stream is cut', async () => {
  const interleaved = new Float32Array(2 * awb.length).map((_, i) => (i % 2 ? slt : awb)[i >> 1]);
  const format = { sampleRate: 22_050, channels: 2, encoding: 'f32le' };
  const expected = await loadAudio({ samples: [awb, slt], sampleRate: format.sampleRate });
  const sizes = fc.array(fc.integer({ min: 100, max: 20_000 }), { minLength: 1 });
  const property = fc.asyncProperty(sizes, async (cuts) =>
    same(
      await loadAudio({ pcm: piped(new Uint8Array(interleaved.buffer), cuts), ...format }),
      expected,
    ),
  );
  await fc.assert(property, { seed: 1, numRuns: 15 });
});
