import { execFile, spawn } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import puppeteer from 'puppeteer-core';
import { expect, onTestFinished } from 'vitest';
import { programPath } from './browser.js';
import { PATIENTLY } from './server.js';

/** What is played to the sink `voice` comes out of the source `microphone`, at 44.1 kHz. */
const DEVICES = [
  'module-null-sink sink_name=speakers rate=44100',
  'module-null-sink sink_name=voice rate=44100',
  'module-remap-source source_name=microphone master=voice.monitor',
];

/**
 * Debian's Firefox for the current test, driven by WebDriver BiDi. Its own fake microphone plays
 * only a tone, so it gets a sound server of its own.
 */
export async function firefoxForTest() {
  const folder = mkdtempSync(join(tmpdir(), 'whospoke-firefox-'));
  const socket = join(folder, 'socket');
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    XDG_RUNTIME_DIR: folder,
    PULSE_SERVER: `unix:${socket}`,
  };
  const modules = [...DEVICES, `module-native-protocol-unix socket=${socket}`];
  const flags = ['-n', '--exit-idle-time=-1', ...modules.map((module) => `--load=${module}`)];
  const sound = spawn(programPath('pulseaudio'), flags, { env, stdio: 'ignore' });
  onTestFinished(() => {
    sound.kill('SIGKILL');
    rmSync(folder, { recursive: true, maxRetries: 3 });
  });
  await expect.poll(() => existsSync(socket), PATIENTLY).toBe(true);

  const firefox = await puppeteer.launch({
    browser: 'firefox',
    executablePath: programPath('firefox-esr'),
    env,
    timeout: 2 * PATIENTLY.timeout,
    extraPrefsFirefox: {
      'media.navigator.permission.disabled': true,
      'media.navigator.streams.fake': false,
    },
  });
  onTestFinished(() => firefox.close());
  const page = await firefox.newPage();
  page.setDefaultTimeout(PATIENTLY.timeout);
  const faults: unknown[] = [];
  page.on('pageerror', (error) => faults.push(error));
  return {
    page,
    faults,
    /** Plays a WAV file into the microphone. */
    speak: (path: string) => execFile('paplay', ['--device=voice', path], { env }, () => {}),
    press: (text: string) =>
      page.locator(`::-p-xpath(//button[normalize-space()="${text}"])`).click(),
    text: (selector = 'body') => page.$eval(selector, (part) => (part as HTMLElement).innerText),
  };
}
