import { Recognizer, WORKING_RATE } from '@whospoke/pipeline';
import { describe, expect, it } from 'vitest';
import { joined, part, silence, take } from '../recognizer/voices.js';
import { enrolled, orderOf } from './talks.js';

/** One speaks until 8 s and the other from 5 to 13 s, much more quietly. */
const first = joined(part(await take('rms', 2), 1, 9), silence(5)).samples;
const second = joined(silence(5), part(await take('slt', 2), 1, 9)).samples.map((x) => 0.4 * x);

/** `own`, with `other` so much weaker and later. */
const plus = (own: Float32Array, other: Float32Array, gain: number, seconds = 0) =>
  own.map((x, i) => x + gain * (other[i - Math.round(seconds * WORKING_RATE)] ?? 0));
const nothing = silence(13).samples;
const both = plus(first, second, 1);

const diarize = (samples: Float32Array[], live = false) =>
  new Recognizer().diarize({ samples, sampleRate: WORKING_RATE }, { live });

describe.each([false, true])('channels that hold different people (live: %s)', (live) => {
  it.each([
    ['apart', [first, second]],
    ['with bleed', [plus(first, second, 0.1, 0.004), plus(second, first, 0.05, 0.004)]],
    ['with an echo', [plus(first, second, 0.1, 0.3), plus(second, first, 0.05, 0.2)]],
    ['as two stereo tracks', [first, first, second, second]],
  ])('are each heard once, %s', async (_, channels) => {
    const { speakers } = await diarize(channels, live);
    const heard = speakers.filter(({ seconds }) => seconds > (live ? 1 : 0));
    expect(heard).toHaveLength(2);
    for (const { seconds, overlapSeconds } of heard) {
      expect(Math.abs(seconds - 8)).toBeLessThan(1);
      expect(Math.abs(overlapSeconds - 3)).toBeLessThan(1);
    }
  });

  it('are two people, though only one is enrolled and the other resembles them', async () => {
    const [awb, rms] = [part(await take('awb'), 0, 8), part(await take('rms'), 0, 8)];
    const sides = [joined(awb, silence(10)), joined(silence(10), rms)];
    const samples = sides.map((side) => side.samples.filter((_, i) => i % 2 === 0));
    const recognizer = await enrolled(undefined, ['awb', 'slt']);
    const timeline = await recognizer.track({ samples, sampleRate: 8000 }, { live });
    expect(orderOf(timeline)).toEqual(['awb', null]);
  });
});

it.each([
  ['the same', [both, both]],
  ['in opposite phase', [both, both.map((x) => -x)]],
  ['from two microphones', [both, plus(nothing, both, 0.7, 0.002)]],
  ['silent but for one', [nothing, both]],
])('hears one sound in channels that are %s', async (_, channels) => {
  const [stereo, mono] = [await diarize(channels), await diarize([both])];
  expect(stereo.speakers.map(({ overlapSeconds }) => overlapSeconds)).toEqual([0, 0]);
  expect(stereo.turns).toEqual(mono.turns);
});

it('gives the same timeline however the channels are cut', async () => {
  const channels = [plus(first, second, 0.1), plus(second, first, 0.05, 0.2)];
  const tracker = await new Recognizer().tracker({ labelStrangers: true });
  for (let at = 0; at < first.length; at += 777) {
    await tracker.push({ channels: channels.map((samples) => samples.subarray(at, at + 777)) });
  }
  await tracker.finish();
  expect(tracker.timeline()).toEqual(await diarize(channels));
});
