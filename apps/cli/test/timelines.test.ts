import { closeSync, existsSync, linkSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { encodeWav } from '@whospoke/pipeline';
import { beforeAll, describe, expect, it } from 'vitest';
import {
  clip,
  copy,
  demo,
  joined,
  jsonLines,
  ok,
  refused,
  run,
  samplesOf,
  save,
  saveWav,
  scratch,
  secondsOf,
  silence,
  speakerAt,
  start,
} from './harness.js';

const [awb, slt, kal] = await Promise.all(['awb', 'slt', 'kal'].map(clip).map(samplesOf));
const parts = [awb, silence(10), kal, silence(1), slt];
const talk = joined(...parts);
const middles = parts.map(
  (part, i) => secondsOf(joined(...parts.slice(0, i))) + secondsOf(part) / 2,
);
const heard = ({ turns }: { turns: [] }) => [0, 1, 2, 4].map((i) => speakerAt(turns, middles[i]));
const pcm = Buffer.from(talk.buffer);
const RAW = ['--rate', '16000', '--encoding', 'f32le'];

const track = (...args: string[]) => JSON.parse(ok('track', ...args, '--format', 'json'));
const textOf = (path: string) => readFileSync(scratch(path), 'utf8');

beforeAll(() => {
  ok('enroll', demo('voices'));
  saveWav('team call.wav', talk);
});

describe('track', () => {
  it("keeps the file's clock, gives silence no turn and a guest no name", () => {
    const timeline = track('team call.wav');
    expect(heard(timeline)).toEqual(['awb', undefined, null, 'slt']);
    expect(timeline.duration).toBeCloseTo(secondsOf(talk), 2);
  });

  it('names every turn from --speakers with --closed-set', () => {
    const { speakers } = track('team call.wav', '--speakers', 'awb,slt', '--closed-set');
    expect(speakers.map(({ speaker }: { speaker: string }) => speaker).sort()).toEqual([
      'awb',
      'slt',
    ]);
  });

  it.each([
    ['a.txt', /0:00\.\d - .* awb\n[^]*Talk time/],
    ['a.jsonl', /^\{"type":"start"/],
    ['a.rttm', /^SPEAKER team%20call 1 /],
    ['a.CSV', /^start,end,duration,speaker,voice,id,confidence\n/],
    ['a.srt', /^1\n00:00:00,\d+ --> .*\nawb\n/],
    ['a.vtt', /^WEBVTT[^]*<v awb>/],
    ['a.labels.txt', /^[\d.]+\t[\d.]+\tawb\n/],
    ['a.html', /<svg[^]*<path/],
  ])('writes %s in the format of its extension', (file, content) => {
    expect(ok('track', 'team call.wav', '-o', file)).toBe('');
    expect(textOf(file)).toMatch(content);
  });

  it('keeps RTTM at ten fields, and two people apart, when names have spaces', () => {
    ok('enroll', '--speaker', 'voice a', demo('voices/awb'), '--db', 'names.db');
    ok('enroll', '--speaker', 'voice_a', demo('voices/slt'), '--db', 'names.db');
    const rttm = ok('track', 'team call.wav', '--db', 'names.db', '--format', 'rttm');
    const rows = rttm
      .trim()
      .split('\n')
      .map((line) => line.split(/\s+/));
    expect(new Set(rows.map((row) => row.length))).toEqual(new Set([10]));
    expect(new Set(rows.map((row) => row[7]))).toEqual(
      new Set(['voice%20a', 'voice_a', 'unknown']),
    );
  });

  it('does many recordings, and goes on after a bad one', () => {
    const bad = save('bad.wav', 'x');
    const { status, stdout } = run(['track', clip('awb'), bad, clip('slt'), '--json']);
    expect(status).toBe(2);
    expect(jsonLines(stdout)).toMatchObject([
      { file: clip('awb'), speakers: [{ speaker: 'awb' }] },
      { file: 'bad.wav', error: { code: expect.any(String) } },
      { file: clip('slt'), speakers: [{ speaker: 'slt' }] },
    ]);
    ok('track', demo('clips'), '--format', 'vtt', '--output-dir', 'out');
    expect(readdirSync(scratch('out'))).toEqual(['awb.vtt', 'kal.vtt', 'rms.vtt', 'slt.vtt']);
  });

  it('refuses to mix up recordings in the output', () => {
    expect(refused('track', demo('clips'), '--format', 'vtt')).toMatch(/--output-dir/);
    expect(refused('track', demo('voices'), '--output-dir', 'mixed')).toMatch(/one name/);
    expect(existsSync(scratch('mixed'))).toBe(false);
  });

  it('never writes over its input or the store, under any name', () => {
    const input = copy(clip('awb'), 'input.opus');
    linkSync(scratch(input), scratch('alias.txt'));
    expect(refused('track', input, '-o', 'alias.txt')).toMatch(/one of the inputs/);
    expect(refused('track', input, '-o', './whospoke.db')).toMatch(/the store/);
    expect(refused('diarize', input, '-o', 'whospoke.db-wal')).toMatch(/the store/);
    expect(refused('track', '-o', input, 'team call.wav')).toMatch(/audio/);
    expect(readFileSync(scratch(input))).toEqual(readFileSync(clip('awb')));
  });

  it('adds to a log that standard output leads to, and does not replace it', () => {
    const log = openSync(scratch(save('log.txt', 'earlier\n')), 'a');
    run(['track', clip('awb'), '-o', '/dev/stdout'], { stdio: ['ignore', log, 'pipe'] });
    closeSync(log);
    expect(textOf('log.txt')).toMatch(/^earlier\n.* awb\n/);
  });

  it('leaves an earlier output as it was when it fails', () => {
    refused('track', save('broken.wav', 'x'), '-o', save('earlier.txt', 'kept'));
    expect(textOf('earlier.txt')).toBe('kept');
  });
});

describe('track -', () => {
  it('gives a container the timeline that --live gives the file', () => {
    const { stdout } = run(['track', '-', '--format', 'json'], { input: encodeWav(talk) });
    expect(JSON.parse(stdout)).toEqual(track('team call.wav', '--live'));
  });

  it('prints events while the stream is open, and the summary on Ctrl-C', async () => {
    const { child, output, closed } = start('track', '-', ...RAW);
    child.stdin.on('error', () => {}).write(pcm);
    await expect.poll(() => output.stdout, { timeout: 60_000 }).toMatch(/"speaker":"slt"/);
    child.kill('SIGINT');
    expect([await closed, output.stderr]).toEqual([0, '']);
    const events = jsonLines(output.stdout);
    expect(events[0].type).toBe('start');
    expect(events.at(-1).type).toBe('summary');
    expect(heard(events.at(-1)).slice(0, 2)).toEqual(['awb', undefined]);
  });

  it('ends when its reader has gone, though the stream is open', async () => {
    const { child, output, closed } = start('track', '-', ...RAW);
    child.stdout.destroy();
    child.stdin.on('error', () => {}).write(pcm);
    expect([await closed, output.stderr]).toEqual([0, '']);
  });

  it('listens to the channel that --channel selects', () => {
    const frames = Math.min(awb.length, slt.length);
    const stereo = new Float32Array(2 * frames).map((_, i) => [awb, slt][i % 2][i >> 1]);
    const mainVoiceOn = (channel: string) => {
      const args = ['track', '-', ...RAW, '--channels', '2', '--channel', channel, '--json'];
      return JSON.parse(run(args, { input: stereo }).stdout).speakers[0].speaker;
    };
    expect(['1', '2'].map(mainVoiceOn)).toEqual(['awb', 'slt']);
  });

  it('asks for --rate when the stream has no header', () => {
    const { status, stdout, stderr } = run(['track', '-'], { input: Buffer.alloc(32_000) });
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(/^error: .*--rate.*\n$/);
  });
});

describe('diarize', () => {
  it('tells voices apart without touching a store', () => {
    const env = { WHOSPOKE_DB: 'absent.db' };
    const { stdout } = run(['diarize', 'team call.wav', '--count', '3', '--json'], { env });
    expect(heard(JSON.parse(stdout))).toEqual(['speaker-1', undefined, 'speaker-2', 'speaker-3']);
    expect(existsSync(scratch('absent.db'))).toBe(false);
  });

  it("keeps to --max, and to --start and --end on the file's clock", () => {
    const diarize = (...args: string[]) =>
      JSON.parse(ok('diarize', 'team call.wav', ...args, '--json'));
    expect(diarize('--max', '2').speakers).toHaveLength(2);
    const excerpt = diarize('--start', `${middles[1]}`, '--end', `${middles[3]}`);
    expect(heard(excerpt)).toEqual([undefined, undefined, 'speaker-1', undefined]);
  });

  it('reads standard input as it reads a file, or live', () => {
    const piped = (...args: string[]) =>
      run(['diarize', '-', ...args], { input: encodeWav(talk) }).stdout;
    expect(piped('--json')).toBe(ok('diarize', 'team call.wav', '--json'));
    expect(jsonLines(piped('--live'))[0]).toMatchObject({ type: 'start', speaker: 'speaker-1' });
  });

  it.each([
    [['--min', '3', '--max', '2'], /--max/],
    [['--count', '2', '--min', '1'], /--count/],
    [['--start', '5', '--end', '4'], /--end/],
    [['--speakers', '2'], /--db.*--count/],
  ])('refuses %j', (args, message) => {
    expect(refused('diarize', 'team call.wav', ...args)).toMatch(message);
  });

  it('names the voices that --db knows', () => {
    const json = ok('diarize', 'team call.wav', '--count', '3', '--db', 'whospoke.db', '--json');
    expect(heard(JSON.parse(json))).toEqual(['awb', undefined, 'speaker-1', 'slt']);
  });
});
