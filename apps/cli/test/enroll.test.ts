import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import {
  clip,
  copy,
  demo,
  identify,
  jsonLines,
  ok,
  refused,
  run,
  samplesOf,
  save,
  saveWav,
  scratch,
  silence,
  speakersIn,
  start,
} from './harness.js';

const namesIn = (db: string) => speakersIn(db).map(({ speaker }) => speaker);

it('enrols a folder per speaker, and changes nothing when run again', () => {
  expect(ok('enroll', demo('voices'))).toMatch(/^awb: added 2 recordings, .*\nrms: .*\nslt: .*\n$/);
  const before = speakersIn('whospoke.db');
  expect(ok('enroll', demo('voices')).match(/nothing new/g)).toHaveLength(3);
  expect(speakersIn('whospoke.db')).toEqual(before);
});

it('passes over desktop litter, and finds upper-case extensions at any depth', () => {
  copy(demo('voices/slt/1.opus'), 'litter/Zoe\u0308 slt/TAKE 1.OPUS');
  copy(demo('voices/slt/2.opus'), 'litter/Zoe\u0308 slt/older/take 2.Ogg');
  for (const name of ['.DS_Store', '._TAKE 1.OPUS', 'Thumbs.db']) {
    save(`litter/Zoe\u0308 slt/${name}`, 'x');
  }
  ok('enroll', 'litter', '--db', 'litter.db');
  expect(speakersIn('litter.db')).toMatchObject([{ speaker: 'Zo\u00eb slt', recordings: 2 }]);
});

it("enrols a spreadsheet's rows, and reports each bad one without losing the rest", () => {
  copy(demo('voices'), 'lists/audio');
  const rows = [
    'gone.wav;rms',
    'audio\\awb\\1.opus;awb',
    'lost.wav;awb',
    'audio\\rms\\1.opus;unknown',
  ];
  save(
    'lists/a.csv',
    `\ufeffVoices\r\nPath;Speaker\r\n${rows.join('\r\n')}\r\naudio/slt/1.opus;slt`,
  );
  const { status, stderr } = run(['enroll', 'lists/a.csv', '--db', 'list.db']);
  expect(status).toBe(2);
  expect(stderr.match(/^error: .*/gm)).toEqual(
    ['gone.wav', 'lost.wav', 'unknown'].map((text) => expect.stringContaining(text)),
  );
  expect(namesIn('list.db')).toEqual(['awb', 'slt']);
});

it('enrols from the turns of an RTTM file', () => {
  const { stderr } = run(['enroll', demo('conversation.rttm'), '--db', 'rttm.db']);
  expect(stderr).toMatch(/^error: kal .* needs 5 s/m);
  expect(namesIn('rttm.db')).toEqual(['awb', 'rms', 'slt']);
  expect(identify(clip('slt'), '--db', 'rttm.db')[0].scores[0].speaker).toBe('slt');
});

it('enrols a time range, and says how much more speech is wanted', async () => {
  const voice = await samplesOf(demo('voices/awb/1.opus'));
  saveWav('late.wav', silence(60), voice);
  const range = ['--start', '1:00', '--end', '70'];
  const text = ok('enroll', '--speaker', 'awb', ...range, 'late.wav', '--db', 'range.db');
  const [, kept, wanted] = /([\d.]+) s of speech in all; add (\d+) s more/.exec(text)!.map(Number);
  expect(kept).toBeGreaterThan(5);
  expect(kept).toBeLessThanOrEqual(10);
  expect(kept + wanted).toBeCloseTo(20.5, -0.1);
});

it('refuses a second name for a voice, naming the file, unless forced', () => {
  ok('enroll', '--speaker', 'awb', demo('voices/awb/1.opus'), '--db', 'twice.db');
  const second = ['enroll', '--speaker', 'twin', demo('voices/awb/2.opus'), '--db', 'twice.db'];
  expect(refused(...second)).toMatch(/2\.opus is the voice of "awb"/);
  expect(namesIn('twice.db')).toEqual(['awb']);
  ok(...second, '--force');
  expect(namesIn('twice.db')).toEqual(['awb', 'twin']);
});

it("names another person's file in a folder, and stores the rest", () => {
  copy(demo('voices/awb'), 'stray/awb');
  copy(demo('voices/slt/1.opus'), 'stray/awb/0-stray.opus');
  const { status, stderr } = run(['enroll', 'stray', '--db', 'stray.db']);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^error: .*0-stray.*another voice/)]);
  expect(speakersIn('stray.db')).toMatchObject([{ speaker: 'awb', recordings: 2 }]);
});

it('does not enrol silence', () => {
  const args = ['--speaker', 'nobody', saveWav('silent.wav', silence(30)), '--db', 'none.db'];
  const { status, stdout } = run(['enroll', ...args, '--json']);
  expect(status).toBe(2);
  expect(jsonLines(stdout)).toMatchObject([{ error: { code: 'too-little-speech' } }]);
});

it.each([
  [[demo('voices/awb')], /--speaker/],
  [[clip('awb')], /--speaker/],
  [['no-such-folder'], /no-such-folder/],
  [['--speaker', 'unknown', clip('awb')], /unknown/],
  [['--speaker', 'awb', '--start', '5', '--end', '2', clip('awb')], /--end must be after/],
  [['--speaker', 'awb', '--start', '5', demo('voices/awb')], /one file/],
])('refuses %j before it makes a store', (args, message) => {
  expect(refused('enroll', ...args, '--db', 'never.db')).toMatch(message);
  expect(existsSync(scratch('never.db'))).toBe(false);
});

it('finishes the batch when nobody reads its output', async () => {
  const { child, closed } = start('enroll', demo('voices'), '--db', 'unread.db');
  child.stdout.destroy();
  expect(await closed).toBe(0);
  expect(namesIn('unread.db')).toEqual(['awb', 'rms', 'slt']);
});

it('lets several processes write to a new store at once', async () => {
  const runs = ['awb', 'rms', 'slt'].map((name) =>
    start('enroll', '--speaker', name, demo(`voices/${name}`), '--db', 'shared.db'),
  );
  expect(await Promise.all(runs.map(({ closed }) => closed))).toEqual([0, 0, 0]);
  expect(namesIn('shared.db')).toEqual(['awb', 'rms', 'slt']);
});
