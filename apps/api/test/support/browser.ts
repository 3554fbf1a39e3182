import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium, type BrowserContextOptions } from 'playwright-core';
import { wavOf } from './audio.js';

/** Chromium, with a WAV file for its microphone. */
export async function launchBrowser() {
  const folder = mkdtempSync(join(tmpdir(), 'whospoke-browser-'));
  const microphone = join(folder, 'microphone.wav');
  const browser = await chromium.launch({
    executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: ['--use-fake-device-for-media-stream', `--use-file-for-fake-audio-capture=${microphone}`],
  });
  return {
    /** The microphone plays these demo files from the start, when a page next opens it. */
    speak: async (...paths: string[]) => writeFileSync(microphone, await wavOf(...paths)),
    async visit(url: string, options: BrowserContextOptions = { permissions: ['microphone'] }) {
      const page = await browser.newPage(options);
      page.setDefaultTimeout(60_000);
      const requested: string[] = [];
      const faults: string[] = [];
      page.on('request', (request) => requested.push(request.url()));
      page.on('websocket', (socket) => requested.push(socket.url()));
      page.on('pageerror', ({ message }) => faults.push(message));
      page.on('dialog', (dialog) => faults.push(dialog.message()));
      page.on('console', (message) => {
        if (message.text().includes('Content Security Policy')) faults.push(message.text());
      });
      await page.goto(url);
      return { page, requested, faults };
    },
    async close() {
      await browser.close();
      rmSync(folder, { recursive: true });
    },
  };
}
