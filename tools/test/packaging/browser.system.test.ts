import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium, type Browser } from 'playwright-core';
import { build, createServer, preview } from 'vite';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { DEMO, LIBRARIES, ROOT, run, scratch } from '../support.js';
import { install, pack, PATIENTLY } from './npm.js';

vi.setConfig(PATIENTLY);
const emptyFolder = scratch();
const loopback = { host: '127.0.0.1', port: 0 };
// Vite as it comes: a user should need no settings for the model or the kernels.
const config = { root: emptyFolder(), logLevel: 'error', server: loopback, preview: loopback };
let browser: Browser;

beforeAll(async () => {
  await install(config.root, ...Object.values(await pack(LIBRARIES, emptyFolder())));
  cpSync(join(import.meta.dirname, 'page'), config.root, { recursive: true });
  const executablePath = (await run(ROOT, 'which', 'chromium')).trim();
  browser = await chromium.launch({ executablePath });
});

afterAll(() => browser?.close());

const servers = {
  'built by Vite': () => build(config).then(() => preview(config)),
  "on Vite's development server": async () => (await createServer(config)).listen(),
};

it.each(Object.keys(servers))('a page %s enrols and identifies by itself', async (name) => {
  const server = await servers[name]();
  onTestFinished(() => server.close());
  const [url] = server.resolvedUrls.local;
  const page = await browser.newPage();
  const requests: string[] = [];
  const faults: string[] = [];
  page.on('request', (request) => requests.push(`${request.method()} ${request.url()}`));
  page.on('pageerror', ({ message }) => faults.push(message));
  const expectOutput = (text: string) =>
    expect.poll(() => faults[0] ?? page.textContent('output'), { timeout: 120_000 }).toBe(text);

  await page.goto(url);
  const voices = ['awb', 'rms', 'slt'].map((name) => ({
    name,
    mimeType: 'audio/ogg',
    buffer: readFileSync(join(DEMO, `voices/${name}/1.opus`)),
  }));
  await page.setInputFiles('#voices', voices);
  await expectOutput('enrolled');

  await page.context().setOffline(true);
  await page.setInputFiles('#clip', join(DEMO, 'clips/slt.opus'));
  await expectOutput('recognized slt');
  await page.setInputFiles('#clip', join(DEMO, 'clips/kal.opus'));
  await expectOutput('unknown null');
  expect(requests.filter((request) => !request.startsWith(`GET ${url}`))).toEqual([]);
});
