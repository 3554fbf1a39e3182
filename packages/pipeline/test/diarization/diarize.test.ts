import { Recognizer } from '@whospoke/pipeline';
import { expect, it } from 'vitest';
import { clip, joined, part, silence, take } from '../recognizer/voices.js';
import { enrolled, orderOf, secondsOf, speakerAt } from './talks.js';

const stretch = async (voice: string, from: number) => part(await take(voice, 2), from, from + 5);
const talk = joined(
  ...(await Promise.all(
    [1, 7].flatMap((from) => ['awb', 'slt', 'rms'].map((v) => stretch(v, from))),
  )),
);
const nobody = new Recognizer();
const twice = (...speakers: string[]) => [...speakers, ...speakers];

it('counts the speakers, numbers them in order, and finds changes without a pause', async () => {
  const timeline = await nobody.diarize(talk);
  expect(orderOf(timeline)).toEqual(twice('speaker-1', 'speaker-2', 'speaker-3'));
  for (const change of [5, 10, 15, 20, 25]) {
    expect(timeline.turns.some(({ start }) => Math.abs(start - change) < 0.4)).toBe(true);
  }
});

it('keeps one person whole', async () => {
  const timeline = await nobody.diarize(joined(await take('slt', 1), await take('slt', 2)));
  expect(orderOf(timeline)).toEqual(['speaker-1']);
});

it.each([1, 2, 3])('finds %d speakers when told to', async (count) => {
  expect((await nobody.diarize(talk, { count })).speakers).toHaveLength(count);
});

it('keeps to bounds on the number of speakers, and is free within them', async () => {
  const count = async (bounds: object) => (await nobody.diarize(talk, bounds)).speakers.length;
  expect(await count({ maxSpeakers: 2 })).toBe(2);
  expect(await count({ minSpeakers: 4 })).toBe(4);
  expect(await count({ minSpeakers: 2, maxSpeakers: 6 })).toBe(3);
  expect(await count({ maxSpeakers: 2, live: true })).toBe(2);
  for (const bounds of [
    { minSpeakers: 3, maxSpeakers: 2 },
    { count: 2, maxSpeakers: 3 },
  ]) {
    await expect(count(bounds)).rejects.toMatchObject({ code: 'invalid-argument' });
  }
});

it.each([false, true])(
  "gives an excerpt's times on the recording's clock (live: %s)",
  async (live) => {
    const timeline = await nobody.diarize(talk, { start: 10, end: 20, live });
    expect([5, 12, 18].map((time) => speakerAt(timeline, time))).toEqual([
      undefined,
      'speaker-1',
      'speaker-2',
    ]);
    expect(timeline.duration).toBe(20);
  },
);

it('stops when it is cancelled', async () => {
  const cancel = new AbortController();
  const options = { signal: cancel.signal, onSamples: () => cancel.abort(new Error('Enough.')) };
  await expect(nobody.diarize(talk, options)).rejects.toThrow('Enough.');
});

it.each([0, 1.5, NaN, 1e6])('refuses a count of %d', async (count) => {
  await expect(nobody.diarize(talk, { count })).rejects.toMatchObject({ code: 'invalid-argument' });
});

it('finds nobody in silence, and no more than one in a moment of speech', async () => {
  expect(await nobody.diarize(silence(3), { count: 2 })).toEqual({
    duration: 3,
    turns: [],
    speakers: [],
    method: 'ubm',
  });
  expect(orderOf(await nobody.diarize(part(talk, 0, 0.8)))).toEqual(['speaker-1']);
});

it('gives a voice that returns after minutes its old label', async () => {
  const others = joined(await take('rms', 2), await take('slt', 2));
  const audio = joined(await clip('awb'), ...Array(7).fill(others), await stretch('awb', 1));
  const timeline = await nobody.diarize(audio);
  expect(secondsOf(audio)).toBeGreaterThan(180);
  expect(timeline.speakers).toHaveLength(3);
  expect(speakerAt(timeline, secondsOf(audio) - 2)).toBe('speaker-1');
});

it.each([undefined, 'gmm'] as const)(
  'names the voices that are enrolled (method: %s)',
  async (method) => {
    const timeline = await (await enrolled(method, ['slt'])).diarize(talk);
    expect(orderOf(timeline)).toEqual(twice('speaker-1', 'slt', 'speaker-2'));
  },
);

it("does not label a stranger with an enrolled person's name", async () => {
  const recognizer = await enrolled(undefined, ['slt']);
  await recognizer.store.rename('slt', 'speaker-1');
  expect(orderOf(await recognizer.diarize(talk))).toEqual(
    twice('speaker-2', 'speaker-1', 'speaker-3'),
  );
});
