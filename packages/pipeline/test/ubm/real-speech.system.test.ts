import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Resampler, WORKING_RATE } from '@whospoke/dsp';
import { Recognizer, loadAudio } from '@whospoke/pipeline';
import { describe, expect, it } from 'vitest';
import { audioOf, part } from '../recognizer/voices.js';

const CORPUS = resolve(import.meta.dirname, '../../../../../shared/corpus');
const list = (...folders) => readdirSync(join(CORPUS, ...folders)).sort();
const load = async (...path) =>
  audioOf(await loadAudio(readFileSync(join(CORPUS, ...path)), { end: 60 }));

const people = [];
for (const name of list('mobile').slice(0, 20)) {
  people.push({ name, audio: await load('mobile', name, list('mobile', name)[0]) });
}
const [enrolled, strangers] = [people.slice(0, 10), people.slice(10)];
const recognizer = new Recognizer();
for (const { name, audio } of enrolled) await recognizer.enroll(name, part(audio, 0, 30));

async function namesGiven(group) {
  const results = await Promise.all(
    group.map(({ audio }) => recognizer.identify(part(audio, 30, 40))),
  );
  return results.map(({ speaker }) => speaker);
}

describe('the ubm method on real recordings', () => {
  it('names the enrolled', async () => {
    expect(await namesGiven(enrolled)).toEqual(enrolled.map(({ name }) => name));
  });

  it('names at most one stranger in ten', async () => {
    expect((await namesGiven(strangers)).filter(Boolean).length).toBeLessThanOrEqual(1);
  });

  it.each([8000, 11_025])('hears nearly all the speech of a file at %i Hz', async (sampleRate) => {
    for (const name of list('books').slice(0, 20)) {
      const audio = part(await load('books', name, list('books', name)[0]), 0, 20);
      const samples = new Resampler(WORKING_RATE, sampleRate).push(audio.samples);
      const whole = await recognizer.identify(audio);
      const resampled = await recognizer.identify({ samples, sampleRate });
      expect(resampled.speechSeconds, name).toBeGreaterThan(0.85 * whole.speechSeconds);
    }
  });

  it('does not take people for each other because both come from a poor MP3', async () => {
    const mp3 = ({ samples }) =>
      execFileSync('ffmpeg', '-v error -f f32le -ar 16000 -i - -b:a 24k -f mp3 -'.split(' '), {
        input: samples,
      });
    const mixed = new Recognizer();
    const readers = [];
    for (const name of list('books').slice(0, 12)) {
      const audio = await load('books', name, list('books', name)[0]);
      await mixed.enroll(name, readers.length < 2 ? mp3(part(audio, 0, 30)) : part(audio, 0, 30));
      readers.push({ name, clip: mp3(part(audio, 30, 36)) });
    }
    for (const { name, clip } of readers) {
      expect((await mixed.identify(clip)).scores[0].speaker).toBe(name);
    }
  });

  it.each(list('noise'))('takes no stretch of %s for anyone', async (file) => {
    const sound = await load('noise', file);
    for (const audio of [
      sound,
      ...[0, 6, 12, 18, 24].map((start) => part(sound, start, start + 4)),
    ]) {
      for (const speakers of [undefined, ...enrolled.map(({ name }) => [name])]) {
        expect((await recognizer.identify(audio, { speakers })).speaker).toBeNull();
      }
    }
  });

  it.each(['music-jazz.opus', 'music-strings.opus'])('will not enrol %s', async (file) => {
    const enrolling = recognizer.enroll('music', await load('noise', file));
    await expect(enrolling).rejects.toMatchObject({ code: 'too-little-speech' });
  });
});
