import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { loadAudio } from '@whospoke/pipeline';
import { openRecognizer } from '@whospoke/pipeline/node';
import { afterAll, describe, expect, it } from 'vitest';
import { audioOf, joined } from './voices.js';

const networks = process.env.WHOSPOKE_TEST_MODELS;
if (!networks) throw new Error('Set WHOSPOKE_TEST_MODELS to a folder with both networks.');
const CORPUS = resolve(import.meta.dirname, '../../../../../shared/corpus');

const sessionsOf = (reader: string) =>
  readdirSync(join(CORPUS, 'books', reader)).map((file) => join(CORPUS, 'books', reader, file));
const [[ann, annLater], [bob]] = ['ls1462', 'ls1272'].map(sessionsOf);

const MP3 = ['-ar', '44100', '-b:a', '48k', '-f', 'mp3'];
const TELEPHONE = ['-af', 'highpass=300', '-ar', '8000', '-c:a', 'pcm_mulaw', '-f', 'wav'];
const opening = (file: string, format = ['-ar', '16000', '-f', 'wav']) =>
  execFileSync('ffmpeg', ['-v', 'error', '-i', file, '-t', '15', ...format, '-']);

describe.each([
  ['neural', networks],
  ['ubm', 'none'],
])('enrolment of real speech with %s', async (method, models) => {
  const recognizer = await openRecognizer({ method, models });
  afterAll(() => recognizer.close());
  await recognizer.enroll('Ann', opening(ann));

  it('counts an MP3 of the same audio once, and takes another day by telephone', async () => {
    const clips = [opening(ann, MP3), opening(annLater, TELEPHONE)];
    const { recordings } = await recognizer.enroll('Ann', clips);
    expect(recordings.map(({ added }) => added)).toEqual([false, true]);
  });

  it('refuses another voice, a second name, two people and sounds', async () => {
    const both = joined(
      audioOf(await loadAudio(opening(ann))),
      audioOf(await loadAudio(opening(bob))),
    );
    const codeOf = (name: string, clip) => recognizer.enroll(name, clip).catch(({ code }) => code);
    expect(await codeOf('Ann', opening(bob))).toBe('different-voice');
    expect(await codeOf('Again', opening(ann, MP3))).toBe('voice-already-enrolled');
    expect(await codeOf('Both', both)).toBe('several-voices');
    for (const sound of ['baby-cry', 'person-sneeze']) {
      expect(await codeOf('Sound', join(CORPUS, 'noise', `${sound}.opus`))).toBe(
        'too-little-speech',
      );
    }
  });
});
