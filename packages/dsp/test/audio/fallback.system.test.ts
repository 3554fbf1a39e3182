import { execFileSync } from 'node:child_process';
import { createServer } from 'node:http';
import { decodeAudio, loadAudio, readAudio } from '@whospoke/dsp';
import { audioFile, isAudioFile } from '@whospoke/dsp/node';
import { expect, it, onTestFinished, vi } from 'vitest';
import { clipPath, encode, hideFfmpeg, reference, saved } from './ffmpeg.js';
import { agreement, outcome, piped } from './helpers.js';

const children = () =>
  execFileSync('ps', ['-o', 'comm=', '--ppid', String(process.pid)], { encoding: 'utf8' });

it.each([
  ['WMA', '-f asf'],
  ['AVI', '-c:a pcm_s16le -f avi'],
  ['Sun AU', '-f au'],
  ['WavPack', '-f wv'],
  ['G.722', '-ar 16000 -c:a g722 -f wav'],
  ['IMA4', '-c:a adpcm_ima_qt -f aiff'],
  ['Speex', '-ar 16000 -c:a libspeex -f ogg'],
  ['AC-3', '-c:a ac3 -f mp4'],
  ['AC-3', '-c:a ac3 -f matroska'],
  ['AC-3', '-c:a ac3 -f mpegts'],
  ['transport stream', '-c:a pcm_bluray -mpegts_m2ts_mode 1 -f mpegts'],
])('%s is read by ffmpeg, and without it refused by name (%s)', async (name, recipe) => {
  const bytes = encode(recipe);
  const expected = reference(bytes);
  for (const source of [audioFile(saved(bytes)), bytes, piped(bytes)]) {
    // ffmpeg times WMA's first samples at two frames, and leaves that wait out of its own output.
    const samples = (await loadAudio(source)).subarray(name === 'WMA' ? 0.086 * 16_000 : 0);
    expect(Math.abs(samples.length - expected.length)).toBeLessThan(500);
    expect(agreement(samples.subarray(800, 80_000), expected.subarray(800))).toBeGreaterThan(60);
  }
  hideFfmpeg();
  await expect(loadAudio(bytes)).rejects.toMatchObject({
    code: 'unsupported-codec',
    message: expect.stringMatching(new RegExp(`${name}.*ffmpeg -i`)),
  });
});

it.each([
  ['-i $(x) a:b.gsm', '-ar 8000 -f gsm'],
  ['call%d.g722', '-ar 16000 -f g722'],
])('reads a file with no header by its name (%s)', async (name, recipe) => {
  const bytes = encode(recipe);
  const samples = await loadAudio(audioFile(saved(bytes, name)));
  const expected = reference(bytes, { name: `plain.${name.split('.')[1]}` });
  expect(agreement(samples.subarray(800, 80_000), expected.subarray(800))).toBeGreaterThan(60);
});

it.each(['-c:a:0 ac3 -f mp4', '-c:a:0 libopus -f mpegts', '-c:a:0 s302m -strict -2 -f mpegts'])(
  'reads every track when only ffmpeg can decode one of them (%s)',
  async (recipe) => {
    const bytes = encode(`-i ${clipPath('slt')} -map 0 -map 1 -c:a aac -ac 2 ${recipe}`);
    expect((await decodeAudio(piped(bytes))).samples).toHaveLength(4);
    hideFfmpeg();
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    expect((await decodeAudio(bytes)).samples).toHaveLength(2);
    expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringMatching(/track . is left out/));
  },
);

it('reports damage, unless it is allowed', async () => {
  const bytes = encode('-f ac3').fill(7, 30_000, 34_000);
  expect(await outcome(loadAudio(bytes))).toBe('damaged-audio');
  expect((await loadAudio(bytes, { allowDamaged: true })).length).toBeGreaterThan(80_000);
});

it('opens nothing that a playlist names', async () => {
  const segment = encode('-c:a aac -f mpegts');
  saved(segment, 'other.ts');
  const onRequest = vi.fn((_, response) => response.end(segment));
  const server = createServer(onRequest);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const playlist = (target) =>
    `#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\n${target}\n#EXT-X-ENDLIST\n`;
  for (const [name, text] of [
    ['list.ffconcat', 'ffconcat version 1.0\nfile other.ts\n'],
    ['local.m3u8', playlist('other.ts')],
    ['remote.m3u8', playlist(`http://127.0.0.1:${server.address().port}/other.ts`)],
  ]) {
    expect(await outcome(loadAudio(audioFile(saved(text, name))))).toBe('not-audio');
    expect(await outcome(loadAudio(Buffer.from(text)))).toBe('not-audio');
  }
  expect(onRequest).not.toHaveBeenCalled();
});

it.each(['abort', 'return'])('ends ffmpeg on %s', async (way) => {
  const bytes = encode('-f ac3', ['-stream_loop', '3']);
  async function* stalled() {
    yield bytes;
    await new Promise(() => {});
  }
  const controller = new AbortController();
  const chunks = readAudio(stalled(), controller);
  await chunks.next();
  expect(children()).toContain('ffmpeg');
  if (way === 'abort') controller.abort();
  else await chunks.return();
  await vi.waitFor(() => expect(children()).not.toContain('ffmpeg'));
});

it('passes on the failure of a stream unchanged', async () => {
  const failure = new Error('connection lost');
  async function* failing() {
    yield encode('-f ac3');
    throw failure;
  }
  await expect(loadAudio(failing())).rejects.toBe(failure);
});

it('tells a transport stream from TypeScript', async () => {
  const source = 'export const G = 1;\n'.repeat(99);
  const files = [
    [encode('-f mpegts'), 'a.ts', true],
    [encode('-mpegts_m2ts_mode 1 -f mpegts'), '00001.MTS', true],
    ['', 'a.3ga', true],
    [source, 'b.ts', false],
    [Buffer.from(`\ufeff${source}`, 'utf16le'), 'c.mts', false],
    ['', 'empty.ts', false],
    [source, 'notes.txt', false],
  ];
  for (const [bytes, name, expected] of files) {
    expect([name, await isAudioFile(saved(bytes, name))]).toEqual([name, expected]);
  }
});
