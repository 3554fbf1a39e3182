import { existsSync, readFileSync } from 'node:fs';
import { METHOD_NAMES } from '@whospoke/pipeline';
import { beforeAll, describe, expect, it } from 'vitest';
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
  start,
} from './harness.js';

beforeAll(() => void ok('enroll', demo('voices')));

describe('identify', () => {
  it('names the enrolled and not a stranger, a line per file in the order given', () => {
    const files = ['slt', 'kal', 'awb', 'rms'].map(clip);
    const results = identify(...files, '--top', '2');
    expect(results.map(({ file, status, speaker }) => [file, status, speaker])).toEqual([
      [files[0], 'recognized', 'slt'],
      [files[1], 'unknown', null],
      [files[2], 'recognized', 'awb'],
      [files[3], 'recognized', 'rms'],
    ]);
    expect(results.map(({ scores }) => scores.length)).toEqual([2, 2, 2, 2]);
  });

  it.each(METHOD_NAMES.filter((name) => name !== 'neural'))(
    'ranks the right person first with --method %s',
    (method) => {
      const results = identify(...['awb', 'rms', 'slt'].map(clip), '--method', method);
      expect(results.map(({ scores }) => scores[0].speaker)).toEqual(['awb', 'rms', 'slt']);
    },
  );

  it("passes on a method's settings", () => {
    const scores = (...args: string[]) =>
      identify(clip('awb'), '--method', 'gmm', ...args)[0].scores;
    expect(scores('--components', '2')).not.toEqual(scores());
  });

  it('does not name someone who is left out of --speakers', () => {
    expect(identify(clip('awb'), '--speakers', 'slt')).toMatchObject([
      { status: 'unknown', scores: [{ speaker: 'slt' }] },
    ]);
  });

  it('names the closest person at --min-confidence 0', () => {
    expect(identify(clip('kal'), '--min-confidence', '0')[0].status).toBe('recognized');
  });

  it('finds a quiet or padded voice, and nobody in silence, a tone or a moment', async () => {
    const voice = await samplesOf(clip('rms'));
    const results = identify(
      saveWav(
        'quiet.wav',
        voice.map((sample) => sample / 18),
      ),
      saveWav('padded.wav', silence(20), voice, silence(20)),
      saveWav('zero.wav', silence(5)),
      saveWav(
        'tone.wav',
        silence(5).map((_, i) => 0.3 * Math.sin(i / 3)),
      ),
      saveWav('moment.wav', voice.subarray(16_000, 17_600)),
    );
    expect(results.map(({ speaker }) => speaker)).toEqual(['rms', 'rms', null, null, null]);
    expect(results[2].status).toBe('no-speech');
    expect(results[4].status).toMatch(/too-short|no-speech/);
  });

  it('reports bad files in their place, does the rest and exits 2', () => {
    const files = [save('text.wav', 'not audio'), copy(clip('awb'), 'opus.bin'), 'missing.wav'];
    const { status, stdout, stderr } = run(['identify', ...files, '--json']);
    expect(jsonLines(stdout)).toMatchObject([
      { file: 'text.wav', status: 'error', speaker: null, error: { code: expect.any(String) } },
      { file: 'opus.bin', speaker: 'awb' },
      { file: 'missing.wav', status: 'error', error: { code: 'file-not-found' } },
    ]);
    expect(stderr).toMatch(/^error: .*text\.wav.*\nerror: .*missing\.wav.*\n$/);
    expect(status).toBe(2);
  });

  it('uses a cut-off file only with --allow-damaged', async () => {
    const whole = readFileSync(scratch(saveWav('whole.wav', await samplesOf(clip('slt')))));
    save('cut.wav', whole.subarray(0, whole.length * 0.8));
    expect(refused('identify', 'cut.wav')).toMatch(/--allow-damaged/);
    expect(identify('cut.wav', '--allow-damaged')[0].speaker).toBe('slt');
  });

  it('gives the same results on one thread as on several', () => {
    for (let i = 0; i < 10; i++) copy(demo('clips'), `many/${i}`);
    expect(ok('identify', 'many', '--json', '--jobs', '2')).toBe(
      ok('identify', 'many', '--json', '--jobs', '1'),
    );
  });

  it('keeps file names from steering a terminal or a spreadsheet', () => {
    const file = copy(clip('awb'), '=1+1\x1b[2J.opus');
    expect(ok('identify', file)).toMatch(/^=1\+1\\u\{1b\}\[2J\.opus: awb \(confidence .*%\)\n$/);
    expect(ok('identify', file, '--csv')).toMatch(/^file,status,.*\n"?'=1\+1.*,recognized,awb,/);
  });

  it('stops quietly when its reader has gone', async () => {
    const { child, output, closed } = start('identify', demo('clips'));
    child.stdout.destroy();
    expect([await closed, output.stderr]).toEqual([0, '']);
  });

  it('does not create a store that is missing', () => {
    expect(refused('identify', clip('awb'), '--db', 'typo.db')).toMatch(/typo\.db/);
    expect(existsSync(scratch('typo.db'))).toBe(false);
  });
});

describe('verify', () => {
  it('exits 0 for the owner, and 1 for another or for too little speech', () => {
    const files = [clip('awb'), clip('slt'), saveWav('nothing.wav', silence(2))];
    expect(files.map((file) => run(['verify', 'awb', file]).status)).toEqual([0, 1, 1]);
  });

  it("prints identify's shape, with the one candidate", () => {
    expect(JSON.parse(ok('verify', 'rms', clip('rms'), '--json'))).toMatchObject({
      file: clip('rms'),
      status: 'recognized',
      speaker: 'rms',
      scores: [{ speaker: 'rms' }],
    });
  });

  it('exits 2 for a name that is not enrolled, and for a bad file', () => {
    expect(refused('verify', 'kal', clip('kal'))).toMatch(/kal/);
    expect(refused('verify', 'awb', 'missing.wav')).toMatch(/missing\.wav/);
  });

  it('keeps its verdict when its reader has gone', async () => {
    const { child, closed } = start('verify', 'awb', clip('slt'));
    child.stdout.destroy();
    expect(await closed).toBe(1);
  });
});
