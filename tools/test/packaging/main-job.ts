import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished } from 'vitest';
import { DEMO, ENV, run } from '../support.js';

const MODELS = process.env.WHOSPOKE_TEST_MODELS!;
const clip = (voice: string) => join(DEMO, `clips/${voice}.opus`);

/** Enrols, identifies and tracks, with the two decoders that are installed and not bundled. */
export async function expectWorkingCli(bin: string, folder: string) {
  const whospoke = (...args: string[]) => run(folder, join(bin, 'whospoke'), ...args);
  await run(folder, 'ffmpeg', '-i', clip('awb'), 'awb.mp3');
  await run(folder, 'ffmpeg', '-i', clip('rms'), 'rms.m4a');

  await whospoke('enroll', join(DEMO, 'voices'));
  const lines = await whospoke('identify', 'awb.mp3', 'rms.m4a', clip('slt'), '--json');
  const results = lines.trim().split('\n');
  expect(results.map((line) => JSON.parse(line).speaker)).toEqual(['awb', 'rms', 'slt']);

  // The native runtime came too, and so did the speech from which the 8-bit graphs are derived.
  const neural = (...args: string[]) =>
    run(
      folder,
      'env',
      `WHOSPOKE_CACHE=${join(folder, 'cache')}`,
      join(bin, 'whospoke'),
      ...args,
      '--models',
      MODELS,
    );
  expect(JSON.parse(await neural('identify', clip('slt'), '--json'))).toMatchObject({
    speaker: 'slt',
    method: 'neural',
  });
  expect(await neural('models', 'status')).toMatch(/embedding +ready .* 8-bit/);

  const timeline = await whospoke('track', join(DEMO, 'conversation.opus'), '--format', 'json');
  const speakers = JSON.parse(timeline).turns.map(({ speaker }) => speaker);
  expect(speakers.slice(0, 3)).toEqual(['slt', 'awb', 'rms']);
}

/** Enrols and identifies, which the server does on worker threads, and loads the page. */
export async function expectWorkingApi(bin: string, folder: string) {
  const server = spawn(join(bin, 'whospoke-api'), ['--port', '0', '--threads', '1'], {
    cwd: folder,
    env: { ...ENV, XDG_CONFIG_HOME: folder },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(server, 'close');
  onTestFinished(async () => void (server.kill() && (await exited)));
  const [line] = await Promise.race([once(createInterface(server.stdout), 'line'), exited]);
  const { url } = JSON.parse(line);
  const token = readFileSync(join(folder, 'whospoke/token'), 'utf8').trim();
  const headers = { Authorization: `Bearer ${token}` };
  const post = (path: string, file: string) =>
    fetch(url + path, { method: 'POST', headers, body: readFileSync(file) });

  const enrollment = await post('/v1/speakers/slt/recordings', join(DEMO, 'voices/slt/1.opus'));
  expect(enrollment.status).toBe(201);
  expect(await (await post('/v1/identify', clip('slt'))).json()).toMatchObject({ speaker: 'slt' });

  const [, script] = /<script[^>]* src="(.+?)"/.exec(await (await fetch(url)).text())!;
  const asset = await fetch(new URL(script, url));
  expect(asset.headers.get('content-type')).toContain('javascript');
}
