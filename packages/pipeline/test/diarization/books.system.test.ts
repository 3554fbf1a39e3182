import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Recognizer, loadAudio, type Timeline } from '@whospoke/pipeline';
import { audioFile } from '@whospoke/pipeline/node';
import { beforeAll, expect, it } from 'vitest';
import { audioOf, joined, part } from '../recognizer/voices.js';
import { secondsOf } from './talks.js';

const BOOKS = fileURLToPath(new URL('../../../../../shared/corpus/books', import.meta.url));
const TURN_SECONDS = 5;
const readers = readdirSync(BOOKS).slice(0, 4);
const order = [0, 1, 2, 3, 1, 0, 3, 2].map((reader) => readers[reader]);
const recognizer = new Recognizer();
let talk: ReturnType<typeof audioOf>;

beforeAll(async () => {
  const speech = new Map<string, typeof talk>();
  for (const reader of readers) {
    const files = readdirSync(`${BOOKS}/${reader}`).map((file) =>
      audioFile(`${BOOKS}/${reader}/${file}`),
    );
    const recordings = await Promise.all(files.map(async (file) => audioOf(await loadAudio(file))));
    speech.set(reader, recordings.sort((a, b) => secondsOf(b) - secondsOf(a))[0]);
    await recognizer.enroll(reader, part(speech.get(reader)!, 0, 30));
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
