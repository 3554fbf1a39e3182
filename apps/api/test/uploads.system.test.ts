import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { demo, demoPath, wavOf } from './support/audio.js';
import { saved } from './support/conversations.js';
import { serverForTest, startServer, type Server } from './support/server.js';

let server: Server;
beforeAll(async () => (server = await startServer([], undefined, { PATH: process.env.PATH })).stop);
beforeAll(() => server.enroll('awb'));

function encoded(name: string, ...flags: string[]) {
  const path = join(server.folder, name);
  execFileSync('ffmpeg', ['-v', 'error', '-i', demoPath('clips/awb.opus'), ...flags, path]);
  return readFileSync(path);
}

test('ffmpeg reads an upload that waits in a file with no name', async () => {
  const wma = encoded('long.wma', '-af', 'apad=whole_dur=60', '-b:a', '192k');
  expect(wma.length).toBeGreaterThan(1e6);
  expect((await server.call('POST', '/v1/identify', wma)).body.speaker).toBe('awb');
  expect((await saved(server, '', wma)).voices).toMatchObject([{ speaker: 'awb' }]);
});

test('a track that is left out is reported', async () => {
  const body = encoded('two.mkv', '-map', '0', '-map', '0', '-c:a:0', 'flac', '-c:a:1', 'ac3');
  const withoutFfmpeg = await serverForTest([], undefined, { PATH: server.folder });
  const warnings = [{ code: 'skipped-track', message: expect.stringContaining('track 2') }];
  expect((await withoutFfmpeg.call('POST', '/v1/diarize', body)).body).toMatchObject({ warnings });
  const rttm = await withoutFfmpeg.fetch('/v1/diarize?format=rttm', { method: 'POST', body });
  expect(rttm.headers.get('whospoke-skipped-tracks')).toBe('2');
  expect(await saved(withoutFfmpeg, '', body)).toMatchObject({ warnings });
});

test('an upload for which there is no room gets 507, and the next is served', async () => {
  const own = await serverForTest();
  execFileSync('prlimit', [`--pid=${own.child.pid}`, '--fsize=500000']);
  expect(await own.call('POST', '/v1/diarize', await wavOf('conversation.opus'))).toMatchObject({
    status: 507,
    body: { code: 'temporary-storage-full' },
  });
  expect((await own.call('POST', '/v1/diarize', demo('clips/awb.opus'))).status).toBe(200);
});

test('with the networks, every result is of the neural method', async () => {
  const neural = await serverForTest(['--models', process.env.WHOSPOKE_TEST_MODELS!]);
  await neural.enroll('awb');
  const clip = demo('clips/awb.opus');
  expect(await saved(neural, '', clip)).toMatchObject({
    method: 'neural',
    voices: [{ speaker: 'awb' }],
  });
  for (const route of [
    'identify',
    'verify/awb',
    'track',
    'diarize',
    'embed',
    'embed?diarize=true',
    'find',
  ]) {
    expect([route, (await neural.call('POST', `/v1/${route}`, clip)).body.method]).toEqual([
      route,
      'neural',
    ]);
  }
});
