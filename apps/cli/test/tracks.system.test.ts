import { readFileSync } from 'node:fs';
import { beforeAll, expect, it } from 'vitest';
import { clip, demo, execute, ok, run, save, scratch } from './harness.js';

const LINE = 'Audio track 1 was left out. The file marks it as disabled, or as an alternative.';
const aboutTracks = (stderr: string) => stderr.split('\n').filter((line) => /track \d/.test(line));

beforeAll(() => {
  const tracks = '-map 0:a -map 1:a -c copy -disposition:a:0 0 -disposition:a:1 default';
  const inputs = ['-i', clip('slt'), '-i', demo('voices/rms/1.opus')];
  expect(execute('ffmpeg', [...inputs, ...tracks.split(' '), 'two.mka']).status).toBe(0);
  save('list.csv', `path,speaker\ntwo.mka,rms\n${demo('voices/slt/1.opus')},slt\n`);
  ok('enroll', 'list.csv');
});

it.each([
  ['enroll', ['--speaker', 'rms', clip('rms'), 'two.mka']],
  ['identify', ['two.mka', 'two.mka', '--jobs', '2']],
  ['compare', [clip('rms'), 'two.mka']],
  ['diarize', ['two.mka']],
  ['scan', ['two.mka']],
  ['find', ['two.mka']],
  ['evaluate', ['list.csv']],
])('%s names the file and the track that it leaves out, once', (command, args) => {
  expect(aboutTracks(run([command, ...args]).stderr)).toEqual([`warning: two.mka: ${LINE}`]);
});

it('says so of standard input too', () => {
  const { stderr } = run(['track', '-'], { input: readFileSync(scratch('two.mka')) });
  expect(aboutTracks(stderr)).toEqual([`warning: ${LINE}`]);
});
