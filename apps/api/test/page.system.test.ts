import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Timeline } from '@whospoke/pipeline';
import { TIMELINE_FORMATS } from '@whospoke/pipeline/formats';
import { beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { demo } from './support/audio.js';
import { corpusPath, eventually, launchBrowser, splice, type User } from './support/browser.js';
import { firefoxForTest } from './support/firefox.js';
import { serverForTest, startServer, type Server } from './support/server.js';

vi.setConfig({ testTimeout: 300_000 });

const MARKUP = '<img src=x onerror=alert(1)>';
const STRANGER = /^Voice \d+$/;

/** Real speech: `seconds` of a reader's first chapter. */
function reading(reader: string, start: number, seconds: number): [string, number, number] {
  const [chapter] = readdirSync(corpusPath(`books/${reader}`)).sort();
  return [`books/${reader}/${chapter}`, start, start + seconds];
}
const READERS = ['ls1988', 'ls1272', 'ls8842', 'ls2078', 'ls652'];
const talkOf = (readers: string[], start = 0) =>
  splice(...readers.map((reader) => reading(reader, start, 12)));

let browser: Awaited<ReturnType<typeof launchBrowser>>;
let server: Server;
beforeAll(async () => {
  const models = process.env.WHOSPOKE_TEST_MODELS;
  if (!models) throw new Error('Set WHOSPOKE_TEST_MODELS to the folder of the networks.');
  [browser, server] = await Promise.all([
    launchBrowser(),
    startServer([], undefined, { WHOSPOKE_MODELS: models }),
  ]);
  return () => Promise.all([browser.close(), server.stop()]);
});

const get = async (path: string) => (await server.call('GET', `/v1/${path}`)).body;

beforeEach(async () => {
  for (const { id } of await get('conversations')) {
    await server.call('DELETE', `/v1/conversations/${id}`);
  }
  for (const { speaker } of await get('speakers')) {
    await server.call('DELETE', `/v1/speakers/${encodeURIComponent(speaker)}`);
  }
});

async function openRecording(user: User, name: string, content: Uint8Array) {
  await user.choose('Open a recording', { [name]: content });
  await user.page.getByRole('heading', { name }).waitFor();
  await user.region('Talk time').waitFor();
}

async function openProfile(user: User, name: string) {
  await user.press('New speaker');
  await user.submit('Name', name);
  await user.dialog.getByRole('heading', { name }).waitFor();
}

const secondsShown = async (user: User, within = 'dialog .well .time') =>
  Number((await user.page.locator(within).first().textContent())!.split(':')[1]);

const playingAt = (user: User, selector = 'main audio') =>
  user.page
    .locator(selector)
    .evaluate((audio: HTMLAudioElement) => (audio.paused ? 0 : audio.currentTime));

describe('conversations', () => {
  test('a first visit tries the demo, names its stranger and downloads every format', async () => {
    const user = await browser.visit(server.pageUrl);
    await user.press('Try the demo voices');
    await eventually(user.voices).toEqual([expect.stringMatching(STRANGER), 'awb', 'rms', 'slt']);
    expect(user.page.url()).toMatch(/\/#conversation=\w+$/);

    await user.press(/^Name Voice/);
    await user.submit('Name', MARKUP);
    await eventually(user.voices).toEqual([MARKUP, 'awb', 'rms', 'slt']);
    expect(await user.focused()).not.toBe('BODY');
    expect(await user.page.locator('main img').count()).toBe(0);

    const links = user.page.getByRole('group', { name: 'Download the turns' }).getByRole('link');
    const formats = await links.allTextContents();
    expect(formats).toHaveLength(TIMELINE_FORMATS.length);
    for (const format of formats) {
      expect(await user.download('Download the turns', format)).toContain('slt');
    }
  });

  test('strangers stay apart as they are named, and are found in other conversations', async () => {
    const user = await browser.visit(server.pageUrl);
    await openRecording(user, 'later.wav', await talkOf(READERS.slice(0, 2), 15));
    await openRecording(user, 'five.wav', await talkOf(READERS));
    const lanes = () => user.namesIn('Timeline');
    const strangers = await lanes();
    expect(strangers).toEqual(READERS.map(() => expect.stringMatching(STRANGER)));

    await user.press(`Name ${strangers[0]}`);
    await user.submit('Name', 'ls1988');
    await eventually(lanes).toEqual(['ls1988', ...strangers.slice(1)]);

    // A near name is asked about, and another person's voice is not stored under it.
    await user.press(`Name ${strangers[1]}`);
    expect(await user.dialog.locator('datalist option').getAttribute('value')).toBe('ls1988');
    await user.submit('Name', 'LS1988');
    await user.press('Yes, it is ls1988');
    await user.button('It is ls1988 all the same').waitFor();
    await user.submit('Name', 'Bob');
    await eventually(lanes).toEqual(['ls1988', 'Bob', ...strangers.slice(2)]);
    // Each has their own 12 s of both conversations, and nobody else's.
    const own = { recordings: 2, speechSeconds: expect.toSatisfy((seconds) => seconds < 25) };
    expect(await get('speakers')).toMatchObject([own, own]);

    await user.press('About Bob');
    await user.dialog.getByRole('link', { name: 'later.wav' }).press('Enter');
    await eventually(lanes).toEqual(['ls1988', 'Bob']);
    await user.press('Play');
    expect(await user.page.getByLabel('Position').inputValue().then(Number)).toBeGreaterThan(11);

    // Erasing a person offers the conversations in which they can still be heard.
    await openProfile(user, 'Bob');
    await user.press('Delete speaker');
    await eventually(() => user.dialog.locator('li').allTextContents()).toEqual([
      'five.wav',
      'later.wav',
    ]);
    await user.page.getByLabel('Erase these conversations too').check();
    await user.press('Erase');
    await user.sees('There is no such conversation');
    expect(await get('conversations')).toEqual([]);
  });

  test('a new analysis can be cancelled, and one that ends never changes whom a dialog is about', async () => {
    const user = await browser.visit(server.pageUrl);
    await openRecording(user, 'five.wav', await talkOf(READERS));
    const before = await user.voices();
    const [{ id, version }] = await get('conversations');

    // A long recording keeps the server's one thread busy, so the next analysis waits.
    const five = READERS.map((reader) => reading(reader, 0, 24));
    const long = await splice(...Array.from({ length: 15 }, () => five).flat());
    const { body: blocker } = await server.call('POST', '/v1/conversations', long);
    await user.press('Not 5 voices?');
    await user.submit('How many speak', '2');
    await user.sees('You can leave and come back');
    await user.press('Cancel');
    await eventually(() => get(`conversations/${id}`)).toMatchObject({ state: 'ready', version });
    await user.button('Cancel').waitFor({ state: 'detached' });
    expect(await user.voices()).toEqual(before);
    await user.press('Not 5 voices?');
    expect(await user.page.getByLabel('How many speak').inputValue()).toBe('5');

    await user.submit('How many speak', '2');
    await user.sees('You can leave and come back');
    await user.press(/^Name Voice/);
    await user.page.getByLabel('Name', { exact: true }).fill('Ada');
    await server.call('DELETE', `/v1/conversations/${blocker.id}`);
    await user.sees('The conversation has changed meanwhile');
    await user.page.keyboard.press('Enter');
    await user.page.keyboard.press('Escape');
    expect(await user.voices()).toHaveLength(2);
    expect(await get('speakers')).toEqual([]);
  });

  test('a recording is left, reopened after a restart, corrected by keyboard and downloaded', async () => {
    const user = await browser.visit(server.pageUrl);
    const rounds = [0, 6, 12, 18].flatMap((start) =>
      READERS.map((reader) => reading(reader, start, 6)),
    );
    await user.choose('Open a recording', { 'meeting.wav': await splice(...rounds, ...rounds) });
    await user.sees('You can leave and come back');
    const address = user.page.url();
    await user.page.goto('about:blank');
    await server.restart('SIGKILL');

    await user.page.goto(address);
    await eventually(user.voices).toHaveLength(5);
    const turnsOf = async (): Promise<Timeline['turns']> =>
      JSON.parse(await user.download('Download the turns', 'JSON')).turns;
    const before = await turnsOf();
    const [a, b, c] = await user.namesIn('Timeline');
    const idOf = (title: string) => title.replace('Voice ', 'voice-');

    // Only the rows in view are drawn, and the arrow keys reach the rest.
    const rows = user.region('Turns').getByRole('listitem');
    expect(await rows.count()).toBeLessThan(before.length);
    await user.button(/^Give 0:00/).focus();
    for (const key of ['End', 'Enter']) await user.page.keyboard.press(key);
    await user.page.getByLabel('Who speaks').selectOption(a);
    await user.press('Give');
    await user.dialog.waitFor({ state: 'detached' });
    await eventually(() => rows.last().locator('.name').textContent()).toBe(a);
    await user.press(`Name ${c}`);
    await user.page.getByLabel('The same person as').selectOption(b);
    await user.press('Join');
    await eventually(user.voices).toHaveLength(4);
    const after = await turnsOf();
    expect(after.at(-1)!.voice).toBe(idOf(a));
    expect(after.map(({ voice }) => voice)).not.toContain(idOf(c));

    // The list and the zoomed lanes follow the player.
    const scrolled = () =>
      user.page.locator('.lanes').evaluate((view) => view.scrollLeft / view.scrollWidth);
    await user.page.getByLabel('Position').fill('200');
    for (let i = 0; i < 3; i++) await user.press('Zoom in');
    expect(await scrolled()).toBeCloseTo(0.8, 1);
    await user.page.getByLabel('Position').fill('123');
    const current = user.region('Turns').locator('[aria-current=true]');
    await eventually(() => current.textContent()).toMatch(/(1:59|2:0[0-2])\.\d –/);
    expect(await scrolled()).toBeCloseTo(0.48, 1);
    await user.page.goto(`${address}&at=201`);
    await user.page.reload();
    await eventually(() => current.textContent()).toMatch(/3:(1[6-9]|2[01])\.\d –/);
    const offCentre = async () => {
      const [row, list] = [
        await current.boundingBox(),
        await user.page.locator('.turns').boundingBox(),
      ];
      return Math.abs(row!.y + row!.height / 2 - list!.y - list!.height / 2);
    };
    await eventually(offCentre).toBeLessThan(40);
    await current.getByRole('button').first().press('Enter');
    await eventually(() => playingAt(user)).toBeGreaterThan(195);
    await user.page.getByLabel('Show the turns of').selectOption(b);
    await eventually(async () => new Set(await user.namesIn('Turns'))).toEqual(new Set([b]));
  });

  test('a dropped transcript shows beside the turns, and bad files lose nothing', async () => {
    const user = await browser.visit(server.pageUrl);
    const talk = await talkOf(READERS.slice(0, 2));
    await openRecording(user, 'two.wav', talk);
    const voices = await user.namesIn('Timeline');
    const srt =
      '\ufeff1\r\n00:00:01,000 --> 00:00:05,000\r\nCafé first\r\n\r\n2\r\n00:00:15,000 --> 00:00:20,000\r\nThen 1 < 2\r\n';
    await user.drop(user.region('Turns'), 'two.srt', Buffer.from(srt, 'utf16le'));
    const sayer = (text: string) =>
      user
        .region('Turns')
        .getByRole('listitem')
        .filter({ hasText: text })
        .locator('.name')
        .textContent();
    expect([await sayer('Café first'), await sayer('Then 1 < 2')]).toEqual(voices);
    expect(await user.download('Download the transcript', 'Markdown')).toContain('Café first');

    await user.choose('Open a recording', { 'notes.txt': 'Not audio.', 'empty.wav': '' });
    await eventually(user.notices).toEqual([
      expect.stringContaining('notes.txt'),
      expect.stringContaining('empty.wav'),
    ]);
    expect(await user.namesIn('Timeline')).toEqual(voices);

    await user.choose('Open a recording', { 'cut.wav': talk.subarray(0, -20_000) });
    await user.press('Use the readable part');
    await eventually(user.voices).toHaveLength(2);

    const aiff = join(server.folder, 'two.aiff');
    execFileSync('ffmpeg', ['-v', 'error', '-y', '-i', '-', aiff], { input: talk });
    await openRecording(user, 'two.aiff', readFileSync(aiff));
    await user.sees('This browser cannot play this format');
    for (const play of await user.button(/^Play/).all()) expect(await play.isDisabled()).toBe(true);
    expect((await user.notices()).join()).not.toMatch(/allowDamaged|openapi|multipart/i);
  });

  test('an upload shows its progress, can be cancelled, and takes no focus when it ends', async () => {
    const user = await browser.visit(server.pageUrl);
    const talk = await talkOf(READERS.slice(0, 2));
    await user.delay('POST', /\/conversations\?title=never/);
    await user.choose('Open a recording', { 'never.wav': talk });
    await user.sees('Uploading never.wav');
    await user.press('Cancel');

    const release = await user.delay('POST', /\/conversations\?title=two/);
    await user.choose('Open a recording', { 'two.wav': talk });
    await user.press('New speaker');
    await user.page.keyboard.type('Ada');
    release();
    await user.page.locator('.legend li').first().waitFor();
    await user.page.keyboard.type(' Lovelace');
    expect(await user.page.getByLabel('Name', { exact: true }).inputValue()).toBe('Ada Lovelace');
    expect(await get('conversations')).toMatchObject([{ title: 'two.wav' }]);
  });
});

describe('speakers', () => {
  test("each file that is not added is named, and another person's is asked about", async () => {
    const user = await browser.visit(server.pageUrl);
    await openProfile(user, 'Ada');
    const music = await splice(['noise/music-jazz.opus', 0, 10]);
    await user.choose('Add files', { 'a.txt': 'Text.', 'b.wav': '', 'c.wav': music });
    await eventually(user.notices).toEqual(
      ['a.txt', 'b.wav', 'c.wav'].map((name) => expect.stringContaining(name)),
    );

    const own = await splice(reading('ls1988', 0, 25));
    await user.drop(user.page.getByText('Or drop recordings here'), 'own.wav', own);
    await user.button('Play own.wav').waitFor();
    const release = await user.delay('POST', /\/recordings/);
    await user.choose('Add files', {
      'copy.wav': own,
      'other.wav': await splice(reading('ls1272', 0, 25)),
    });
    await user.press('Rename');
    release();
    await user.sees('copy.wav was skipped');
    await user.sees(/other\.wav .* It was not stored/);
    await user.page.keyboard.type('A B');
    expect(await user.page.getByLabel('New name').inputValue()).toBe('A B');
    await user.press('Cancel');
    expect((await user.notices()).join()).not.toMatch(/force/);
    expect(await get('speakers')).toMatchObject([{ speaker: 'Ada', recordings: 1 }]);

    await user.press('Add it anyway');
    await user.button('Play other.wav').press('Enter');
    await eventually(() => playingAt(user, 'dialog audio')).toBeGreaterThan(0);
  });

  test('on a phone, names are whole and in order, and nothing is erased by a slip', async () => {
    const long = 'Wolfgang'.repeat(12);
    await server.enroll('Zoe', 'slt');
    await server.enroll('Émile', 'awb');
    await server.enroll('anna', 'rms');
    const user = await browser.visit(server.pageUrl, { viewport: { width: 360, height: 740 } });
    const { page } = user;
    await eventually(() => user.namesIn('Speakers')).toEqual(['anna', 'Émile', 'Zoe']);

    await page.getByLabel('Zoe takes part').uncheck();
    await page.getByLabel('Method').selectOption('ubm');
    await openProfile(user, 'Zoe');
    await user.press('Rename');
    await user.submit('New name', long);
    await user.dialog.getByRole('heading', { name: long }).waitFor();
    await page.reload();
    expect(await page.getByLabel(`${long} takes part`).isChecked()).toBe(false);
    expect(await page.getByLabel('Method').inputValue()).toBe('ubm');
    expect(await page.getByLabel('Method').textContent()).toContain('Neural network (default)');

    await openRecording(user, 'slt.opus', demo('clips/slt.opus'));
    await eventually(user.voices).toEqual([long]);
    const overflowing = await page
      .locator('html, .name')
      .evaluateAll((all) =>
        all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.tagName),
      );
    expect(overflowing).toEqual([]);

    await openProfile(user, 'anna');
    await user.button('Delete speaker').dblclick();
    await user.sees('Erase this speaker for good?');
    await page.keyboard.press('Enter');
    await user.button('Keep').waitFor({ state: 'detached' });
    expect(await user.focused()).toBe('BUTTON');

    // Someone else removes the other recording while the question is open.
    await user.press('Remove 1.opus');
    const { recordings } = await get('speakers/anna');
    const other = recordings.find(({ label }: { label: string }) => label === '2.opus');
    await server.call('DELETE', `/v1/speakers/anna/recordings/${other.id}`);
    await user.press('Erase');
    await user.dialog.getByRole('alert').waitFor();
    await user.press('Keep');
    expect((await get('speakers/anna')).recordings).toHaveLength(1);

    await user.press('Delete speaker');
    await user.button('Erase', user.dialog).click();
    await eventually(() => user.namesIn('Speakers')).toEqual(['Émile', long]);
    expect(await user.focused()).not.toBe('BODY');
    await server.call('DELETE', `/v1/speakers/${encodeURIComponent('Émile')}`);
    await eventually(() => user.namesIn('Speakers')).toEqual([long]);
  });

  test('a key is asked for, and again when it has changed', async () => {
    const env = { WHOSPOKE_API_KEY: 'the-test-key?>>' };
    const keyed = await serverForTest([], env.WHOSPOKE_API_KEY, env);
    const user = await browser.visit(keyed.url, { permissions: [] });
    await user.submit('Key', 'wrong');
    await user.sees('The server did not accept the key.');
    await user.submit('Key', env.WHOSPOKE_API_KEY);
    await user.button('Go live').waitFor();
    expect(await user.focused()).not.toBe('BODY');
    await user.press('Go live');
    await user.sees('The microphone is blocked');

    keyed.child.kill();
    await user.sees('The server does not answer');
    env.WHOSPOKE_API_KEY = 'another-test-key';
    await keyed.restart();
    await user.submit('Key', env.WHOSPOKE_API_KEY);
    await user.dialog.waitFor({ state: 'detached' });
    await user.press('Try the demo voices');
    await eventually(() => user.namesIn('Speakers')).toContain('awb');
  });
});

describe('the microphone', () => {
  test('a take outlives Escape, a reload, an unplugged microphone and a failed save', async () => {
    browser.speak(await splice(reading('ls1988', 0, 30)));
    const user = await browser.visit(server.pageUrl);
    await openProfile(user, 'Ada');
    const unsaved = user.page.getByRole('group', { name: 'Not saved yet' }).locator('.time');
    async function record(seconds: number) {
      await user.press('Record');
      await eventually(() => secondsShown(user, 'dialog .on-air + .time')).toBeGreaterThanOrEqual(
        seconds,
      );
    }

    await record(2);
    await user.page.keyboard.press('Escape');
    await user.press('Review');
    await record(1);
    await user.page.reload();
    await user.press('Review');
    await record(1);
    await user.unplug();
    await user.sees('The microphone has stopped');
    await eventually(() => unsaved.count()).toBe(3);
    for (const left of [2, 1, 0]) {
      await user.press('Discard');
      await user.press('Discard');
      await eventually(() => unsaved.count()).toBe(left);
    }

    const release = await user.delay('POST', /\/recordings/);
    await record(10);
    await user.button('Stop and save').click();
    await user.sees('Learning this voice');
    await user.press('Close');
    release('lost');
    await user.sees('Adding to Ada failed');
    await user.press('Review');
    await user.press('Save this recording');
    await user.button(/^Play Microphone \d{4}-\d\d-\d\d \d\d\.\d\d\.\d\d\.wav$/).waitFor();
    expect(await unsaved.count()).toBe(0);

    // What was heard at the device's rate is the same person as the file.
    const { body } = await server.call(
      'POST',
      '/v1/identify',
      await splice(reading('ls1988', 15, 8)),
    );
    expect(body.speaker).toBe('Ada');
  });

  test('music never adds up to a take that can be saved', async () => {
    browser.speak(await splice(['noise/music-jazz.opus', 0, 20]));
    await server.enroll('Ada', 'slt');
    const user = await browser.visit(server.pageUrl);
    await openProfile(user, 'Ada');
    await user.press('Record');
    await eventually(() => secondsShown(user)).toBeGreaterThanOrEqual(12);
    expect(await user.button('Stop and save').isDisabled()).toBe(true);
  });

  const speakingNow = (user: User) =>
    user.page.getByRole('status', { name: 'Speaking now' }).textContent();

  test('going live needs nobody enrolled, and neither a double click nor a reload loses it', async () => {
    browser.speak(await splice(reading('ls1988', 0, 8), reading('ls1272', 0, 25)));
    const user = await browser.visit(server.pageUrl);
    await user.press('Go live');
    await eventually(user.voices).toEqual(['Unknown voice 1', 'Unknown voice 2']);
    await eventually(() => secondsShown(user, 'main header .time')).toBeGreaterThanOrEqual(16);
    await user.button('Stop').dblclick({ delay: 150 });
    await eventually(user.voices).toEqual([
      expect.stringMatching(STRANGER),
      expect.stringMatching(STRANGER),
    ]);
    const [first] = await user.namesIn('Timeline');
    await user.press(`Name ${first}`);
    await user.submit('Name', MARKUP);
    await eventually(user.voices).toContain(MARKUP);

    await user.press('Go live');
    await eventually(() => speakingNow(user)).toBe(MARKUP);
    await user.page.reload();
    expect(user.leaveWarnings).toBe(1);
    await eventually(() => get('conversations')).toMatchObject([
      {
        state: 'ready',
        voices: expect.arrayContaining([expect.objectContaining({ speaker: MARKUP })]),
      },
      { state: 'ready' },
    ]);
  });

  test('a live session tells of a lost microphone, a hung server and a shutdown', async () => {
    browser.speak(await splice(reading('ls1988', 0, 30)));
    const user = await browser.visit(server.pageUrl);
    async function goLive() {
      await user.press('Go live');
      await eventually(() => speakingNow(user)).toMatch(/^Unknown voice/);
    }
    await goLive();
    await user.unplug();
    await user.sees('The microphone has stopped');
    await user.page.getByRole('heading', { name: /^Live session \d/ }).waitFor();

    await goLive();
    server.child.kill('SIGSTOP');
    onTestFinished(() => void server.child.kill('SIGCONT'));
    await eventually(() => speakingNow(user)).toBe('Waiting for the server…');
    const talkTime = () => user.region('Talk time').locator('.time').allTextContents();
    const heard = await secondsShown(user, 'main header .time');
    const frozen = await talkTime();
    await eventually(() => secondsShown(user, 'main header .time')).toBeGreaterThan(heard + 1);
    expect(await talkTime()).toEqual(frozen);
    await user.press('Stop');
    await user.sees('The server stopped answering');
    await server.restart('SIGKILL');
    await user.press('Upload it');
    await eventually(async () => (await get('conversations'))[0].duration).toBeGreaterThan(heard);
    await user.button('Upload it').waitFor({ state: 'detached' });

    await goLive();
    const restarted = server.restart();
    await user.sees('The server is shutting down');
    await restarted;
  });
});

test('the page carries no model and no runtime', () => {
  const files = readdirSync(fileURLToPath(new URL('../dist/web/assets', import.meta.url)));
  expect(files.filter((name) => !/\.(js|css|svg|opus)$/.test(name))).toEqual([]);
});

test('Firefox does a first job, enrols from the microphone and goes live', async () => {
  const { page, faults, speak, press, text } = await firefoxForTest();
  const [talk, speech] = ['talk.wav', 'speech.wav'].map((name) => join(server.folder, name));
  writeFileSync(talk, await talkOf(['ls1272', 'ls1988']));
  writeFileSync(speech, await splice(reading('ls1988', 12, 40)));
  const names = () => page.$$eval('.lane .name', (all) => all.map((name) => name.textContent));
  await page.goto(server.pageUrl);
  await (await page.waitForSelector('input[type=file]'))!.uploadFile(talk);
  await eventually(names).toHaveLength(2);

  await press('New speaker');
  await page.keyboard.type('Ada\n');
  await press('Record');
  const speaking = speak(speech);
  await eventually(() => text('dialog')).toMatch(/\b(8|9|\d\d) s of speech/);
  await press('Stop and save');
  await eventually(names).toEqual([expect.stringMatching(STRANGER), 'Ada']);
  await page.keyboard.press('Escape');
  speaking.kill();

  await press('Go live');
  speak(speech);
  await eventually(() => text('.now')).toBe('Ada');
  await eventually(() => text('.legend .time')).toMatch(/^0:(0[5-9]|[1-5]\d)/);
  await press('Stop');
  await eventually(() => text('main')).toMatch(/^Live session .*Talk time.*Ada/s);
  expect(faults).toEqual([]);
});
