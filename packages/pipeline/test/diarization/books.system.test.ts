import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { WORKING_RATE, loadAudio, type Timeline } from '@whospoke/pipeline';
import { audioFile, openRecognizer } from '@whospoke/pipeline/node';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { audioOf, joined, part } from '../recognizer/voices.js';
import { secondsOf } from './talks.js';

const BOOKS = fileURLToPath(new URL('../../../../../shared/corpus/books', import.meta.url));
const TURN_SECONDS = 5;
const readers = readdirSync(BOOKS).slice(0, 4);
const order = [0, 1, 2, 3, 1, 0, 3, 2].map((reader) => readers[reader]);
const MODELS = process.env.WHOSPOKE_TEST_MODELS;
if (!MODELS) throw new Error('Set WHOSPOKE_TEST_MODELS to a folder with both networks.');
const speech = new Map<string, typeof talk>();
let talk: ReturnType<typeof audioOf>;

beforeAll(async () => {
  for (const reader of readers) {
    const files = readdirSync(`${BOOKS}/${reader}`).map((file) =>
      audioFile(`${BOOKS}/${reader}/${file}`),
    );
    const recordings = await Promise.all(files.map(async (file) => audioOf(await loadAudio(file))));
    speech.set(reader, recordings.sort((a, b) => secondsOf(b) - secondsOf(a))[0]);
  }
  talk = joined(
    ...order.map((reader, turn) => {
      const start = turn < readers.length ? 30 : 40;
      return part(speech.get(reader)!, start, start + TURN_SECONDS);
    }),
  );
});

/** Who has most of each turn of the talk. */
const mainSpeakers = ({ turns }: Timeline) =>
  order.map((_, turn) => {
    const [from, to] = [turn * TURN_SECONDS, (turn + 1) * TURN_SECONDS];
    const within = ({ start, end }: (typeof turns)[0]) => Math.min(end, to) - Math.max(start, from);
    return turns.toSorted((a, b) => within(b) - within(a))[0].speaker;
  });

describe.each([
  { method: 'neural', models: MODELS },
  { method: 'ubm', models: MODELS },
  { method: 'ubm', models: 'none' },
] as const)('$method with the models in $models', async (config) => {
  const recognizer = await openRecognizer(config);
  afterAll(() => recognizer.close());
  beforeAll(async () => {
    for (const reader of readers) await recognizer.enroll(reader, part(speech.get(reader)!, 0, 30));
  });

  it.each([false, true])('tracks real readers, one of them a guest (live: %s)', async (live) => {
    const timeline = await recognizer.track(talk, { live, speakers: readers.slice(1) });
    expect(mainSpeakers(timeline)).toEqual(
      order.map((reader) => (reader === readers[0] ? null : reader)),
    );
  });

  it('counts real readers and tells them apart', async () => {
    const timeline = await recognizer.diarize(talk, { speakers: [] });
    expect(mainSpeakers(timeline)).toEqual(
      order.map((reader) => `speaker-${readers.indexOf(reader) + 1}`),
    );
  });

  if (config.models === 'none') return;
  it.each([false, true])('gives both their turn where two overlap (live: %s)', async (live) => {
    const [first, second] = readers
      .slice(0, 2)
      .map((reader) => part(speech.get(reader)!, 30, 40).samples);
    const mix = new Float32Array(17 * WORKING_RATE).map(
      (_, i) => (first[i] ?? 0) + (second[i - 7 * WORKING_RATE] ?? 0),
    );
    const { speakers } = await recognizer.track(audioOf(mix), {
      speakers: readers.slice(0, 2),
      closedSet: true,
      live,
    });
    expect(speakers).toHaveLength(2);
    for (const { overlapSeconds } of speakers) {
      expect(Math.abs(overlapSeconds - 3)).toBeLessThan(1.5);
    }
  });
});
