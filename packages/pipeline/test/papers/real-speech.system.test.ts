import { readdirSync, readFileSync } from 'node:fs';
import { loadAudio, Recognizer, type MethodName } from '@whospoke/pipeline';
import { describe, expect, it } from 'vitest';
import { audioOf, part } from '../recognizer/voices.js';

const corpus = new URL('../../../../../shared/corpus/', import.meta.url);
const listing = (folder: string) => readdirSync(new URL(folder, corpus)).sort();
const decode = async (path: string, end: number) =>
  audioOf(await loadAudio(readFileSync(new URL(path, corpus)), { end }));

const readers = await Promise.all(
  listing('books/')
    .slice(0, 20)
    .map(async (name) => ({
      name,
      audio: await decode(`books/${name}/${listing(`books/${name}/`)[0]}`, 45),
    })),
);
const noises = await Promise.all(listing('noise/').map((file) => decode(`noise/${file}`, 30)));
const [known, strangers] = [readers.slice(0, 10), readers.slice(10)];

describe.each<MethodName>(['gmm', 'hc-gmm', 'markov'])(
  '%s, with ten readers enrolled',
  async (method) => {
    const recognizer = new Recognizer({ method });
    for (const { name, audio } of known) await recognizer.enroll(name, part(audio, 10, 45));
    const namesOf = (clips: ReturnType<typeof audioOf>[]) =>
      Promise.all(clips.map(async (audio) => (await recognizer.identify(audio)).speaker));

    it('names nearly all of them from the same session, and none wrongly', async () => {
      const names = await namesOf(known.map(({ audio }) => part(audio, 0, 10)));
      expect(names.filter((name, i) => name !== null && name !== known[i].name)).toEqual([]);
      expect(names.filter(Boolean).length).toBeGreaterThanOrEqual(9);
    });

    it.each([2, 45])('names no stranger in %i s', async (seconds) => {
      const names = await namesOf(strangers.map(({ audio }) => part(audio, 0, seconds)));
      expect(names.filter(Boolean)).toEqual([]);
    });

    it('names no noise or music', async () => {
      const pieces = noises.flatMap((audio) => [
        audio,
        ...[0, 3, 6, 9, 12].map((at) => part(audio, at, at + 3)),
      ]);
      expect((await namesOf(pieces)).filter(Boolean)).toEqual([]);
    });
  },
);
