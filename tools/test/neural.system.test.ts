// The neural method on real speech and the real network, through each way in.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { openRecognizer } from '@whospoke/pipeline/node';
import { chromium } from 'playwright-core';
import { createServer, defaultClientConditions } from 'vite';
import { expect, it, onTestFinished } from 'vitest';
import { ROOT, run, scratch } from './support.js';

const { WHOSPOKE_TEST_MODELS: models, WHOSPOKE_TEST_RELEASED: released } = process.env;
if (!models || !released) throw new Error('Set WHOSPOKE_TEST_MODELS and WHOSPOKE_TEST_RELEASED.');

const BOOKS = resolve(ROOT, '../shared/corpus/books');
const folder = scratch()();
const db = join(folder, 'voices.db');

function excerpt(source, name, options) {
  execFileSync('ffmpeg', ['-v', 'error', '-i', source, ...options.split(' '), join(folder, name)]);
  return join(folder, name);
}

// Each is enrolled on one recording, and tested on another.
const people = readdirSync(BOOKS)
  .map((name) => ({
    name,
    files: readdirSync(join(BOOKS, name)).map((file) => join(BOOKS, name, file)),
  }))
  .filter(({ files }) => files.length > 1)
  .slice(0, 8)
  .map(({ name, files }) => ({
    name,
    take: excerpt(files[0], `${name}.wav`, '-t 20 -ar 16000'),
    clip: excerpt(files[1], `${name}-clip.wav`, '-t 6 -ar 16000'),
  }));
const enrolled = people.slice(0, 4);
const truth = people.map((person) => (enrolled.includes(person) ? person.name : null));
const expected = truth.map((speaker) => ({ method: 'neural', speaker }));

const list = join(folder, 'list.csv');
writeFileSync(
  list,
  `speaker,file\n${enrolled.map(({ name, take }) => `${name},${take}\n`).join('')}`,
);
await run(folder, process.execPath, released, 'enroll', list, '--db', db);

it('the command identifies on a store that the first release wrote', async () => {
  const options = ['--json', '--db', db, '--models', models];
  const clips = people.map(({ clip }) => clip);
  const output = await run(
    ROOT,
    process.execPath,
    'apps/cli/dist/main.js',
    'identify',
    ...clips,
    ...options,
  );
  expect(
    output
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject(expected);
});

it('so does the library, over a telephone too, and a poor MP3 gets no wrong name', async () => {
  const recognizer = await openRecognizer({ db, models });
  onTestFinished(() => recognizer.close());
  for (const [i, { name, clip }] of people.entries()) {
    expect(await recognizer.identify(clip)).toMatchObject(expected[i]);
    const line = '-af highpass=300,lowpass=3400 -ar 8000 -c:a pcm_mulaw';
    const call = await recognizer.identify(excerpt(clip, `${name}-call.wav`, line));
    expect([truth[i], null]).toContain(call.speaker);
    if (truth[i]) expect(call.scores[0].speaker).toBe(name);
    const mp3 = await recognizer.identify(excerpt(clip, `${name}.mp3`, '-b:a 16k'));
    expect([truth[i], null]).toContain(mp3.speaker);
  }
});

it('so does the server', async () => {
  const key = crypto.randomUUID();
  const options = ['--port', '0', '--threads', '1', '--db', db];
  const server = spawn(process.execPath, [join(ROOT, 'apps/api/dist/main.js'), ...options], {
    env: { ...process.env, WHOSPOKE_MODELS: models, WHOSPOKE_API_KEY: key },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(async () => void (server.kill(), await once(server, 'close')));
  const [line] = await once(createInterface(server.stdout), 'line');
  for (const [i, { clip }] of people.entries()) {
    const init = {
      method: 'POST',
      headers: { Authorization: `Bearer ${key}` },
      body: readFileSync(clip),
    };
    const response = await fetch(`${JSON.parse(line).url}/v1/identify`, init);
    expect(await response.json()).toMatchObject(expected[i]);
  }
});

it('a browser gives the scores of Node, on onnxruntime-web', async () => {
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  symlinkSync(join(models, 'embedding.onnx'), join(folder, 'embedding.onnx'));
  const [known, stranger] = [people[0], people.at(-1)];
  const script = `
    import { Recognizer, networksFrom } from '@whospoke/pipeline';
    import * as runtime from 'onnxruntime-web/wasm';
    const read = async (url) => new Uint8Array(await (await fetch(url)).arrayBuffer());
    const networks = await networksFrom({ runtime, embedding: await read('embedding.onnx') });
    const recognizer = new Recognizer({ networks });
    await recognizer.enroll('${known.name}', await read('${known.name}.wav'));
    const own = await recognizer.identify(await read('${known.name}-clip.wav'));
    const other = await recognizer.identify(await read('${stranger.name}-clip.wav'));
    await recognizer.close();
    document.title = JSON.stringify([own, other]);`;
  writeFileSync(join(folder, 'index.html'), `<script type="module">${script}</script>`);
  const vite = await createServer({
    root: folder,
    cacheDir: join(folder, 'cache'),
    logLevel: 'error',
    resolve: { conditions: ['@whospoke/source', ...defaultClientConditions] },
    optimizeDeps: { exclude: ['onnxruntime-web'] },
    server: { host: '127.0.0.1', port: 0, watch: null, fs: { allow: [folder, ROOT, models] } },
  });
  onTestFinished(() => vite.close());
  const executablePath = (await run(ROOT, 'which', 'chromium')).trim();
  const browser = await chromium.launch({ executablePath });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const faults = [];
  page.on('pageerror', ({ message }) => faults.push(message));
  await page.goto((await vite.listen()).resolvedUrls.local[0], { waitUntil: 'commit' });
  await expect.poll(() => faults[0] ?? page.title(), { timeout: 200_000 }).toMatch(/./);
  expect(faults).toEqual([]);
  const [own, other] = JSON.parse(await page.title());
  expect([own, other]).toMatchObject([expected[0], expected.at(-1)]);

  const recognizer = await openRecognizer({ db, models });
  onTestFinished(() => recognizer.close());
  // Node may run the 8-bit graph.
  const { scores } = await recognizer.identify(known.clip, { speakers: [known.name] });
  expect(Math.abs(own.scores[0].score - scores[0].score)).toBeLessThan(3);
}, 240_000);
