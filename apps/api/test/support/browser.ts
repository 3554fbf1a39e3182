import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { encodeWav, loadAudio } from '@whospoke/pipeline';
import { chromium, type BrowserContextOptions, type Locator, type Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { PATIENTLY } from './server.js';

export const programPath = (name: string) =>
  execFileSync('which', [name], { encoding: 'utf8' }).trim();

export const corpusPath = (path: string) =>
  fileURLToPath(new URL(`../../../../../shared/corpus/${path}`, import.meta.url));

/** Stretches of the reference audio one after another, as a WAV file. */
export async function splice(...parts: [path: string, start: number, end: number][]) {
  const samples = await Promise.all(
    parts.map(([path, start, end]) => loadAudio(readFileSync(corpusPath(path)), { start, end })),
  );
  const joined = await new Blob(samples as BlobPart[]).arrayBuffer();
  return Buffer.from(encodeWav(new Float32Array(joined)));
}

/** Chromium, with a WAV file for its microphone. */
export async function launchBrowser() {
  const folder = mkdtempSync(join(tmpdir(), 'whospoke-browser-'));
  const microphone = join(folder, 'microphone.wav');
  const browser = await chromium.launch({
    executablePath: programPath('chromium'),
    args: ['--use-fake-device-for-media-stream', `--use-file-for-fake-audio-capture=${microphone}`],
  });
  return {
    /** The microphone plays this from the start, when a page next opens it. */
    speak: (wav: Uint8Array) => writeFileSync(microphone, wav),
    /** A page of the current test, which fails if the page throws or reaches another host. */
    async visit(url: string, options: BrowserContextOptions = {}) {
      const page = await browser.newPage({ permissions: ['microphone'], ...options });
      page.setDefaultTimeout(PATIENTLY.timeout);
      const faults: string[] = [];
      const check = (requested: string) => {
        const { host, search } = new URL(requested);
        if (host !== new URL(url).host || /key|token/.test(search)) faults.push(requested);
      };
      page.on('request', (request) => check(request.url()));
      page.on('websocket', (socket) => check(socket.url()));
      page.on('pageerror', ({ message }) => faults.push(message));
      page.on('console', (message) => {
        if (message.text().includes('Content Security Policy')) faults.push(message.text());
      });
      const user = userOf(page);
      page.on('dialog', (dialog) => {
        if (dialog.type() === 'beforeunload') user.leaveWarnings++;
        else faults.push(dialog.message());
        void dialog.accept();
      });
      await page.addInitScript(watchMicrophones);
      onTestFinished(async () => {
        await page.close();
        expect(faults).toEqual([]);
      });
      await page.goto(url);
      return user;
    },
    async close() {
      await browser.close();
      rmSync(folder, { recursive: true });
    },
  };
}

/** A fake device cannot be unplugged, so `unplug` ends its tracks as the browser would. */
function watchMicrophones() {
  const { mediaDevices } = navigator;
  if (!mediaDevices) return;
  const open = mediaDevices.getUserMedia.bind(mediaDevices);
  mediaDevices.getUserMedia = async (constraints) => {
    const stream = await open(constraints);
    addEventListener('unplug', () => {
      for (const track of stream.getTracks()) {
        track.stop();
        track.dispatchEvent(new Event('ended'));
      }
    });
    return stream;
  };
}

export const eventually = <Value>(read: () => Promise<Value>) => expect.poll(read, PATIENTLY);

export type User = ReturnType<typeof userOf>;

/** What a person does and sees on the page. */
function userOf(page: Page) {
  const region = (name: string) => page.getByRole('region', { name, exact: true });
  const button = (name: string | RegExp, within: Page | Locator = page) =>
    within.getByRole('button', { name, exact: true });
  const namesIn = (name: string) => region(name).locator('.name').allTextContents();
  const dialog = page.getByRole('dialog').last();
  return {
    page,
    dialog,
    region,
    button,
    namesIn,
    leaveWarnings: 0,
    /** By keyboard, in the dialog that is on top if there is one. */
    press: async (name: string | RegExp) =>
      button(name, (await dialog.count()) ? dialog : page)
        .first()
        .press('Enter'),
    sees: (text: string | RegExp) => page.getByText(text).first().waitFor(),
    voices: async () => (await namesIn('Talk time')).sort(),
    notices: () => page.locator('.notice').allTextContents(),
    focused: () => page.evaluate(() => document.activeElement!.tagName),
    unplug: () => page.evaluate(() => dispatchEvent(new Event('unplug'))),
    async submit(label: string, text: string) {
      await page.getByLabel(label, { exact: true }).fill(text);
      await page.keyboard.press('Enter');
    },
    /** Gives files to the chooser that a button opens. */
    async choose(name: string, files: Record<string, Uint8Array | string>) {
      const chooser = page.waitForEvent('filechooser');
      await button(name).click();
      const payloads = Object.entries(files).map(([name, content]) => {
        return { name, mimeType: '', buffer: Buffer.from(content) };
      });
      await (await chooser).setFiles(payloads);
    },
    async drop(target: Locator, name: string, content: Uint8Array) {
      const dataTransfer = await page.evaluateHandle(
        ({ name, bytes }) => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([new Uint8Array(bytes)], name));
          return transfer;
        },
        { name, bytes: [...content] },
      );
      await target.dispatchEvent('drop', { dataTransfer });
    },
    async download(group: string, format: string) {
      const link = page.getByRole('group', { name: group }).getByRole('link', { name: format });
      const [download] = await Promise.all([page.waitForEvent('download'), link.press('Enter')]);
      return readFileSync(await download.path(), 'utf8');
    },
    /** Holds the page's next such request back, until the function that it gives is called. */
    async delay(method: string, path: RegExp) {
      let release!: (outcome?: 'lost') => void;
      const released = new Promise<'lost' | undefined>((resolve) => (release = resolve));
      let isHeld = false;
      await page.route(path, async (route) => {
        if (isHeld || route.request().method() !== method) return route.continue();
        isHeld = true;
        return (await released) ? route.abort() : route.continue();
      });
      return release;
    },
  };
}
