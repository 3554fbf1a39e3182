import { readFileSync } from 'node:fs';
import { beforeAll, expect, it } from 'vitest';
import {
  clip,
  demo,
  jsonLines,
  ok,
  refused,
  run,
  samplesOf,
  save,
  saveWav,
  scratch,
  start,
} from './harness.js';

const take = (name: string) => samplesOf(demo(`voices/${name}.opus`));
const cue = (from: string, to: string, text: string) =>
  `00:${from}.000 --> 00:${to}.000\n${text}\n\n`;

beforeAll(async () => {
  saveWav('episodes/1.wav', await take('awb/1'), await take('slt/1'));
  saveWav('episodes/2.wav', await take('rms/1'), await take('awb/2'));
  for (const name of ['1', '2']) {
    save(
      `episodes/${name}.vtt`,
      `WEBVTT\n\n${cue('02', '06', 'Hello.')}${cue('22', '26', 'Bye.')}`,
    );
  }
});

const speakersOf = (file: string, ...flags: string[]) =>
  JSON.parse(ok('conversations', 'show', file, '--json', ...flags))
    .speakers.map(({ speaker }: { speaker: string }) => speaker)
    .sort();

it('names the host on every transcript in three commands', () => {
  expect(ok('scan', 'episodes')).toMatch(
    /1\.wav: voice-\d, voice-\d\n.*2\.wav: voice-\d, voice-\d\n$/,
  );
  expect(ok('voices', 'list')).toMatch(/\nvoice-1 +2 +0:\d\d +.*\.wav at \d:\d\d-\d:\d\d\n$/);
  ok('voices', 'name', 'voice-1', 'Host');
  ok(
    'conversations',
    'show',
    'episodes',
    '--transcript',
    '--format',
    'vtt',
    '--output-dir',
    'named',
  );
  expect(readFileSync(scratch('named/1.vtt'), 'utf8')).toMatch(/<v Host>Hello[^]*<v voice-2>Bye/);
  expect(readFileSync(scratch('named/2.vtt'), 'utf8')).toMatch(/<v voice-3>Hello[^]*<v Host>Bye/);
});

it('finds a clip or a name, with the times', () => {
  expect(jsonLines(ok('find', clip('slt'), '--json'))).toMatchObject([
    { file: scratch('episodes/1.wav'), confidence: expect.closeTo(1, 1), method: 'ubm' },
  ]);
  expect(ok('find', '--speaker', 'Host')).toMatch(/^File.*\n(.*Host.*\d:\d\d-\d:\d\d.*\n){2}$/);
  expect(run(['find', clip('kal')])).toMatchObject({ status: 0, stdout: '' });
  expect(refused('find')).toMatch(/clip or --speaker/);
  expect(refused('find', 'missing.wav')).toMatch(/missing\.wav/);
});

it('reports a bad file and goes on, passing over what it has', () => {
  const { status, stdout, stderr } = run(['scan', save('bad.wav', 'text'), 'episodes', '--json']);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^error: bad\.wav: .*\n$/)]);
  expect(jsonLines(stdout).map((line) => line.status)).toEqual(['error', 'unchanged', 'unchanged']);
});

it('splits and joins voices, and removes a conversation by its file', () => {
  ok('voices', 'split', 'voice-1', 'episodes/2.wav');
  expect(speakersOf('episodes/2.wav')).toEqual(['voice-3', 'voice-4']);
  ok('voices', 'join', 'voice-4', 'voice-1');
  expect(speakersOf('episodes/2.wav')).toEqual(['Host', 'voice-3']);
  ok('conversations', 'analyze', 'episodes/2.wav', '--count', '1');
  expect(speakersOf('episodes/2.wav')).toHaveLength(1);
  ok('conversations', 'remove', 'episodes/2.wav');
  expect(refused('conversations', 'show', 'episodes/2.wav')).toMatch(/No conversation/);
  const [{ id }] = JSON.parse(ok('conversations', 'list', '--json'));
  expect(speakersOf(id)).toEqual(['Host', 'voice-2']);
});

it('finishes a scan that was killed, on any number of threads', async () => {
  const db = ['--db', 'killed.db'];
  const { child, closed } = start('scan', 'episodes', '--jobs', '1', ...db);
  child.stdout.once('data', () => child.kill('SIGKILL'));
  await closed;
  expect(ok('scan', 'episodes', '--jobs', '2', ...db)).toMatch(/1\.wav.*saved already/);
  expect(speakersOf('episodes/2.wav', ...db)).toEqual(['voice-1', 'voice-3']);
});

it('compares two clips in either order, with no store', () => {
  const compare = (...files: string[]) =>
    JSON.parse(ok('compare', ...files, '--json', '--db', 'none.db'));
  const [long, short] = [demo('voices/slt/1.opus'), clip('slt')];
  const { status, confidence } = compare(long, short);
  expect([status, compare(short, long).confidence]).toEqual(['same', confidence]);
  expect(compare(long, clip('awb')).status).toBe('different');
  expect(compare(long, saveWav('silence.wav', new Float32Array(16000))).status).toBe('no-speech');
  expect(refused('compare', long, 'bad.wav')).toMatch(/^error: bad\.wav/);
});

it('embeds clips and voices as unit vectors of one model', () => {
  const [awb, slt] = jsonLines(ok('embed', clip('awb'), clip('slt')));
  const voices = jsonLines(ok('embed', 'episodes/1.wav', '--voices'));
  const dot = (a: typeof awb, b: typeof awb) =>
    a.vector.reduce((sum: number, x: number, i: number) => sum + x * b.vector[i], 0);
  expect(dot(awb, awb)).toBeCloseTo(1, 3);
  expect(voices).toMatchObject([
    { speaker: 'speaker-1', model: awb.model },
    { speaker: 'speaker-2' },
  ]);
  expect(dot(awb, voices[0])).toBeGreaterThan(2 * dot(slt, voices[0]));
  expect(dot(slt, voices[1])).toBeGreaterThan(2 * dot(awb, voices[1]));
});
