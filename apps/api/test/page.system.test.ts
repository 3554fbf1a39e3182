import { readFileSync } from 'node:fs';
import { TIMELINE_FORMATS } from '@whospoke/pipeline/formats';
import type { Page } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { demoPath, wavOf } from './support/audio.js';
import { launchBrowser } from './support/browser.js';
import { PATIENTLY, serverForTest } from './support/server.js';

const KEY = 'the-test-key?>>';
const MARKUP = '<img src=x onerror=alert(1)>';

let browser: Awaited<ReturnType<typeof launchBrowser>>;
beforeAll(async () => (browser = await launchBrowser()).close);

const button = (page: Page, name: string | RegExp) =>
  page.getByRole('button', { name, exact: true });

const namesIn = (page: Page, region: string) =>
  page.getByRole('region', { name: region }).locator('.name').allTextContents();

const voicesHeard = async (page: Page) => (await namesIn(page, 'Talk time')).sort();

const eventually = <Value>(read: () => Promise<Value>) => expect.poll(read, PATIENTLY);

async function submit(page: Page, label: string, text: string) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press('Enter');
}

async function openRecording(page: Page, ...paths: string[]) {
  const buffer = Buffer.from(await wavOf(...paths));
  const chooser = page.waitForEvent('filechooser');
  await button(page, 'Open a recording').click();
  await (await chooser).setFiles({ name: 'talk.wav', mimeType: 'audio/wav', buffer });
}

async function recordVoice(page: Page, name: string, voice: string) {
  await browser.speak(`voices/${voice}/1.opus`, `voices/${voice}/2.opus`);
  await button(page, 'New voice').click();
  await submit(page, 'Name', name);
  await button(page, 'Record').click();
  await eventually(async () =>
    Number(await page.getByRole('meter').getAttribute('aria-valuenow')),
  ).toBeGreaterThan(50);
  await page.getByText('Enough to go on').waitFor();
  await button(page, 'Stop and save').click();
  await button(page, 'Play Microphone.wav').waitFor();
  await page.keyboard.press('Escape');
}

const playingAt = (page: Page) =>
  page
    .locator('audio')
    .evaluate((audio: HTMLAudioElement) => (audio.paused ? 0 : audio.currentTime));

test(
  'two people enrol by microphone, and are named in an upload and live',
  { timeout: 300_000 },
  async () => {
    const server = await serverForTest([], KEY);
    const { page, requested, faults } = await browser.visit(server.url);
    await submit(page, 'Key', 'wrong');
    await page.getByText('The key is wrong.').waitFor();
    await submit(page, 'Key', KEY);

    await recordVoice(page, MARKUP, 'awb');
    await recordVoice(page, 'slt', 'slt');
    expect(await namesIn(page, 'Voices')).toEqual([MARKUP, 'slt']);

    await openRecording(page, 'clips/slt.opus', 'clips/awb.opus');
    await eventually(async () => [...new Set(await namesIn(page, 'Turns'))]).toEqual([
      'slt',
      MARKUP,
    ]);
    await page
      .getByRole('region', { name: 'Turns' })
      .getByRole('button', { name: MARKUP })
      .first()
      .click();
    await expect.poll(() => playingAt(page), { timeout: 4000 }).toBeGreaterThan(5);

    await browser.speak('clips/awb.opus', 'clips/slt.opus');
    await button(page, 'Go live').click();
    const speakingNow = () => page.getByRole('status', { name: 'Speaking now' }).textContent();
    await eventually(speakingNow).toBe(MARKUP);
    await eventually(speakingNow).toBe('slt');
    expect(await voicesHeard(page)).toEqual(expect.arrayContaining([MARKUP, 'slt']));
    await button(page, 'Stop').click();
    await page.getByRole('heading', { name: 'Live session.wav' }).waitFor();
    expect(await page.getByRole('img', { name: 'Shares of talk time' }).textContent()).toContain(
      MARKUP,
    );

    await button(page, /^slt \d+ s of speech/).click();
    await button(page, 'Play Microphone.wav').click();
    await eventually(() =>
      page.locator('dialog audio').evaluate((audio: HTMLAudioElement) => audio.currentTime),
    ).toBeGreaterThan(0);

    expect(await page.locator('main img').count()).toBe(0);
    expect(faults).toEqual([]);
    const { host } = new URL(server.url);
    expect(
      requested.filter((url) => !url.includes(`//${host}/`) || /test-key|whospoke\.key/.test(url)),
    ).toEqual([]);
  },
);

test('a first visit tries the demo, names a stranger, chooses who takes part and downloads', async () => {
  const server = await serverForTest();
  const { page, faults } = await browser.visit(server.url);
  await button(page, 'Try the demo voices').press('Enter');
  await eventually(() => voicesHeard(page)).toEqual(['Unknown voice', 'awb', 'rms', 'slt']);

  await button(page, 'Name').first().click();
  await submit(page, 'Name', 'kal');
  await eventually(() => voicesHeard(page)).toEqual(['awb', 'kal', 'rms', 'slt']);

  const downloads = await page.getByRole('group', { name: 'Download' }).getByRole('button').all();
  expect(downloads).toHaveLength(TIMELINE_FORMATS.length);
  for (const format of downloads) {
    const [download] = await Promise.all([page.waitForEvent('download'), format.click()]);
    expect(download.suggestedFilename()).toMatch(/^Demo conversation\./);
    expect(readFileSync(await download.path(), 'utf8')).toContain('kal');
  }

  await page.getByLabel('slt takes part').uncheck();
  await eventually(() => voicesHeard(page)).toEqual(['Unknown voice', 'awb', 'kal', 'rms']);
  const asked = page.waitForResponse(/method=markov.*speakers=awb/);
  await page.getByLabel('Method').selectOption('markov');
  expect((await asked).status()).toBe(200);
  expect(faults).toEqual([]);
});

test('on a phone, a profile is made from dropped files, renamed, trimmed and erased', async () => {
  const server = await serverForTest();
  const { page } = await browser.visit(server.url, { viewport: { width: 360, height: 740 } });
  const stored = async () => (await server.call('GET', '/v1/speakers')).body;
  await button(page, 'Enrol someone').click();
  await submit(page, 'Name', 'first');

  const files = ['1.opus', '2.opus'].map((name) => ({
    name,
    bytes: [...readFileSync(demoPath(`voices/rms/${name}`))],
  }));
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const { name, bytes } of files) {
      transfer.items.add(new File([new Uint8Array(bytes)], name));
    }
    return transfer;
  }, files);
  await page.getByText('Or drop recordings here').dispatchEvent('drop', { dataTransfer });
  await page.getByText('Enough to go on').waitFor();

  const longName = 'W'.repeat(120);
  await button(page, 'Rename').click();
  await submit(page, 'New name', longName);
  await button(page, 'Delete voice').waitFor();
  await button(page, 'Remove 1.opus').click();
  await button(page, 'Erase').click();
  await eventually(stored).toMatchObject([{ speaker: longName, recordings: 1 }]);
  await page.keyboard.press('Escape');

  await openRecording(page, 'clips/rms.opus');
  await eventually(() => voicesHeard(page)).toEqual([longName]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  await page
    .getByRole('region', { name: 'Voices' })
    .getByRole('button', { name: longName })
    .click();
  await button(page, 'Delete voice').click();
  await button(page, 'Erase').click();
  await page.getByText('Nobody is enrolled yet.').waitFor();
  expect(await stored()).toEqual([]);
});

test('a refused microphone, a bad file and a lost server are each explained', async () => {
  const server = await serverForTest();
  await server.enroll('awb');
  const { page } = await browser.visit(server.url, { permissions: [] });
  const alerts = async () => (await page.getByRole('alert').allTextContents()).join();

  await button(page, 'Go live').click();
  await eventually(alerts).toContain('The microphone is blocked');

  await page.locator('input[type=file]').setInputFiles(demoPath('conversation.rttm'));
  await eventually(alerts).toMatch(/not audio/i);

  const buffer = Buffer.from(await wavOf('clips/awb.opus')).subarray(0, -20_000);
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'cut.wav', mimeType: 'audio/wav', buffer });
  await button(page, 'Use the readable part').click();
  await eventually(() => voicesHeard(page)).toEqual(['awb']);

  server.child.kill();
  await server.exited;
  await page.getByLabel('Method').selectOption('markov');
  await eventually(alerts).toContain('The server does not answer');
  expect(await voicesHeard(page)).toEqual(['awb']);
});
