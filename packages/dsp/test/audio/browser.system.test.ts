import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { build } from 'vite';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { loadAudio } from '@whospoke/dsp';
import { encode, RECIPES } from './ffmpeg.js';
import { agreement } from './helpers.js';

let files, browser, page;

beforeAll(async () => {
  ({ output: files } = await build({
    root: fileURLToPath(new URL('page', import.meta.url)),
    configFile: false,
    logLevel: 'error',
    build: { write: false },
  }));
  browser = await chromium.launch({
    executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: ['--use-fake-device-for-media-stream', '--use-fake-ui-for-media-stream'],
  });
  page = await browser.newPage();
  await page.route('**', (route) => {
    const name = new URL(route.request().url()).pathname.slice(1);
    const file = files.find(({ fileName }) => fileName === name);
    const type = name.endsWith('.js') ? 'text/javascript' : 'text/html';
    return route.fulfill({
      body: file?.code ?? file?.source ?? '',
      contentType: `${type}; charset=utf-8`,
    });
  });
  await page.goto('http://localhost/index.html');
});

afterAll(() => browser?.close());

const decodeInPage = (bytes) => page.evaluate((file) => globalThis.decode(file), bytes);

it.each(['IMA ADPCM WAV', 'FLAC', 'MP3', 'Ogg Vorbis', 'WebM', 'MP4 with Opus'])(
  'a page built by Vite decodes %s as Node does',
  async (name) => {
    const bytes = encode(RECIPES[name]);
    expect(agreement(await decodeInPage(bytes), await loadAudio(bytes))).toBeGreaterThan(100);
  },
);

it('the GPL decoder stays out of the bundle, and its absence is a typed error', async () => {
  expect(files.flatMap((file) => file.moduleIds ?? []).join()).not.toContain('decode-aac');
  expect(await decodeInPage(encode(RECIPES.ADTS))).toBe('missing-dependency');
});

it.each(['audio/webm;codecs=opus', 'audio/webm;codecs=pcm', 'audio/mp4'])(
  'a recording that the browser makes as %s is read whole',
  async (mimeType) => {
    const { bytes, seconds } = await page.evaluate(async (mimeType) => {
      const microphone = await navigator.mediaDevices.getUserMedia({ audio: true });
      const recorder = new MediaRecorder(microphone, { mimeType });
      const parts = [];
      recorder.ondataavailable = ({ data }) => parts.push(data) === 4 && recorder.stop();
      recorder.start(250);
      await new Promise((resolve) => (recorder.onstop = resolve));
      const recording = await new Blob(parts).arrayBuffer();
      const { duration } = await new OfflineAudioContext(1, 1, 16_000).decodeAudioData(
        recording.slice(),
      );
      return { bytes: new Uint8Array(recording), seconds: duration };
    }, mimeType);
    expect((await loadAudio(bytes)).length / 16_000).toBeGreaterThan(seconds - 0.05);
  },
);
