import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { build } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { Mixture, trainGmm } from '../src/index.js';
import { clusters, difference } from './data.js';

test("the kernel starts synchronously on a page's main thread, and agrees with Node", async () => {
  const entry = fileURLToPath(new URL('../src/index.ts', import.meta.url));
  const [{ output }] = await build({
    configFile: false,
    logLevel: 'error',
    build: { write: false, lib: { entry, name: 'models', formats: ['iife'] } },
  });
  const browser = await chromium.launch({
    executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.addScriptTag({ content: output[0].code });

  const { frames } = clusters(3, 300, 4, 3, 0);
  const inPage = await page.evaluate((frames) => {
    const { Mixture, trainGmm } = globalThis.models;
    return new Mixture(trainGmm(frames, { components: 3 }).gmm).logLikelihoods(frames);
  }, frames);
  const inNode = new Mixture(trainGmm(frames, { components: 3 }).gmm).logLikelihoods(frames);
  expect(difference(inPage, inNode)).toBeLessThan(1e-5);
});
