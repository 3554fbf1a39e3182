import {
  closeSync,
  existsSync,
  openSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { clip, copy, demo, jsonLines, ok, refused, run, save, scratch } from './harness.js';

const textOf = (path: string) => readFileSync(scratch(path), 'utf8');
const WORDS = 'WEBVTT\n\n00:00.500 --> 00:02.000\nWelcome to the show.\n';

beforeAll(() => void ok('enroll', '--speaker', 'Zoë', demo('voices/awb')));

describe('an output', () => {
  it('never replaces another store, its journal or an export, under any name', () => {
    const before = readFileSync(scratch(copy(scratch('whospoke.db'), 'other')));
    symlinkSync('other', scratch('link.txt'));
    expect(refused('track', clip('awb'), '-o', 'link.txt', '--force')).toMatch(/a store/);
    expect(refused('diarize', clip('awb'), '-o', 'other-wal')).toMatch(/part of a store/);
    expect(refused('speakers', 'export', 'other')).toMatch(/a store/);
    expect(readFileSync(scratch('other')).equals(before)).toBe(true);
    ok('speakers', 'export', 'backup');
    ok('speakers', 'export', 'backup');
    expect(refused('track', clip('awb'), '-o', 'backup')).toMatch(/an export/);
  });

  it('needs --force to replace other content under a name that was not typed', () => {
    const args = ['track', clip('awb'), '--format', 'vtt', '--output-dir', 'mine'];
    save('mine/awb.vtt', WORDS);
    expect(refused(...args)).toMatch(/--force/);
    expect(textOf('mine/awb.vtt')).toBe(WORDS);
    ok(...args, '--force');
    ok(...args);
    expect(textOf('mine/awb.vtt')).toMatch(/<v Zoë>/);
  });

  it.each([
    [['track', 'a.wav', '-o', 'out.xlsx'], /not in the .xlsx format/],
    [['track', 'a.wav', '--json', '-o', 'out.srt'], /Name it .json/],
    [['track', 'a.wav', '-o', 'out.md'], /needs --transcript/],
    [['evaluate', 'voices', '-o', 'out.csv'], /not in the .csv format/],
  ])('gets the format of its extension, or an error: %j', (args, message) => {
    expect(refused(...args)).toMatch(message);
  });

  it('clears the drafts that a crash left in its folder', () => {
    const draft = (machine: string) =>
      save(`left/.whospoke-${machine}-1-${crypto.randomUUID()}.part`, 'voices');
    const [old, fresh] = [draft('gone'), draft('busy')];
    utimesSync(scratch(old), 0, 0);
    ok('speakers', 'export', 'left/backup');
    expect([old, fresh].map((path) => existsSync(scratch(path)))).toEqual([false, true]);
  });

  it('is CSV that Excel reads as UTF-8, and that cannot steer a terminal', () => {
    const file = openSync(scratch('callers.csv'), 'w');
    run(['identify', copy(clip('awb'), 'a\x1b[2J.opus'), '--csv'], {
      stdio: ['ignore', file, 'pipe'],
    });
    closeSync(file);
    expect(textOf('callers.csv')).toMatch(/^\ufefffile,.*\na\\u\{1b\}\[2J.opus,recognized,Zoë,/);
  });
});

describe('--transcript', () => {
  it('puts names on the words, in any encoding that is named', () => {
    const words = save('words.vtt', Buffer.from(WORDS.replace('show', 'café'), 'latin1'));
    expect(refused('track', clip('awb'), '--transcript', words)).toMatch(/--text-encoding/);
    ok('track', clip('awb'), '--transcript', words, '--text-encoding', 'latin1', '-o', 'show.md');
    expect(textOf('show.md')).toBe('# awb\n\n**Zoë** (0:01): Welcome to the café.\n');
  });

  it('finds the one beside each recording, and goes on past one that has none', () => {
    for (const name of ['1', '2', '3']) copy(clip('awb'), `shows/${name}.opus`);
    save('shows/1.json', '{"duration":1,"turns":[]}');
    save('shows/1.en.vtt', WORDS);
    save('shows/3.opus.JSON', '{"segments":[{"start":0,"end":2,"text":"Bye."}]}');
    const { status, stdout, stderr } = run(['track', 'shows', '--transcript', '--json']);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/^error: shows.2.opus: Found no/)]);
    expect(jsonLines(stdout)).toMatchObject([
      { file: 'shows/1.opus', segments: [{ speaker: 'Zoë', text: 'Welcome to the show.' }] },
      { file: 'shows/3.opus', segments: [{ speaker: 'Zoë', text: 'Bye.' }] },
    ]);
  });

  it('never replaces the transcript, and refuses a format with no words', () => {
    save('own/awb.vtt', WORDS);
    const args = ['diarize', clip('awb'), '--transcript', 'own', '--output-dir', 'own', '--force'];
    expect(refused(...args, '--format', 'vtt')).toMatch(/one of the inputs/);
    expect(refused(...args, '--format', 'rttm')).toMatch(/holds no words/);
    expect(readdirSync(scratch('own'))).toEqual(['awb.vtt']);
  });
});
