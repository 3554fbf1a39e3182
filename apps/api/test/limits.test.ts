import { once } from 'node:events';
import { statSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { demo, pcmOf, wavOf } from './support/audio.js';
import { openLive } from './support/live.js';
import { PATIENTLY, serverForTest, startServer, type Server } from './support/server.js';

const clip = demo('clips/awb.opus');

const jobsReach = (server: Server, count: number) =>
  expect.poll(() => server.metric('whospoke_jobs'), PATIENTLY).toBe(count);

const streamsReach = (server: Server, count: number) =>
  expect.poll(() => server.metric('whospoke_live_streams'), PATIENTLY).toBe(count);

describe('limits', () => {
  let server: Server;
  beforeAll(
    async () =>
      (server = await startServer(
        '--max-megabytes 2 --max-seconds 30 --max-jobs 1 --max-streams 1'.split(' '),
      )).stop,
  );
  beforeAll(() => server.enroll('awb'));

  test('a declared size over the limit is refused before the body is invited', async () => {
    const { outgoing, answer } = server.begin('POST', '/v1/identify', {
      'Content-Length': 2_000_001,
      Expect: '100-continue',
    });
    let invited = false;
    outgoing.on('continue', () => (invited = true));
    expect(await answer).toMatchObject({ status: 413, body: { code: 'limit-exceeded' } });
    expect(invited).toBe(false);
    outgoing.destroy();
  });

  test('a body within it is invited', async () => {
    const { outgoing, answer } = server.begin('POST', '/v1/identify', { Expect: '100-continue' });
    await once(outgoing, 'continue');
    outgoing.end(clip);
    expect((await answer).status).toBe(200);
  });

  test.each([
    ['application/octet-stream', ''],
    [
      'multipart/form-data; boundary=x',
      '--x\r\nContent-Disposition: form-data; name="a"; filename="a"\r\n\r\n',
    ],
  ])('%s of no declared size is refused as it passes the limit', async (type, opening) => {
    const { outgoing, answer } = server.begin('POST', '/v1/identify', {
      'Content-Type': type,
      Connection: 'keep-alive',
    });
    outgoing.write(opening);
    outgoing.write(new Uint8Array(2_100_000));
    expect((await answer).status).toBe(413);
    expect(server.spooled()).toEqual([]);
    outgoing.destroy();
  });

  test.each(['identify', 'verify/awb', 'track', 'diarize', 'speakers/new/recordings'])(
    'audio that lasts too long for %s is refused',
    async (route) => {
      const answer = await server.call('POST', `/v1/${route}`, demo('conversation.opus'));
      expect(answer).toMatchObject({ status: 413, body: { code: 'limit-exceeded' } });
    },
  );

  test('a live stream that lasts too long is ended', async () => {
    const live = await openLive(server);
    live.send(await pcmOf('conversation.opus'));
    expect(await live.closed).toBe(1008);
    expect(live.messages.at(-1)).toMatchObject({
      type: 'error',
      error: { code: 'limit-exceeded' },
    });
    await streamsReach(server, 0);
  });

  test('a live message that is too large closes the stream', async () => {
    const live = await openLive(server);
    live.socket.send(new Uint8Array(1_000_001));
    expect(await live.closed).toBe(1009);
    await streamsReach(server, 0);
  });

  test('an upload too many gets 503, and a later one is served', async () => {
    const first = server.begin('POST', '/v1/identify');
    await jobsReach(server, 1);
    const refusal = await server.fetch('/v1/identify', { method: 'POST', body: clip });
    expect([refusal.status, refusal.headers.get('retry-after')]).toEqual([503, '1']);
    first.outgoing.end(clip);
    expect((await first.answer).status).toBe(200);
    expect((await server.call('POST', '/v1/identify', clip)).status).toBe(200);
  });

  test('a live stream too many gets 503, until one hangs up', async () => {
    const first = await openLive(server);
    await expect(openLive(server)).rejects.toThrow('503');
    first.socket.terminate();
    await streamsReach(server, 0);
    expect(await (await openLive(server)).end()).toBe(1000);
  });

  test('hanging up in mid-upload frees the place and erases the private file', async () => {
    const { outgoing } = server.begin('POST', '/v1/track');
    outgoing.write(new Uint8Array(1_500_000));
    await expect.poll(server.spooled, PATIENTLY).toHaveLength(1);
    expect(statSync(server.spooled()[0]).mode & 0o077).toBe(0);
    outgoing.destroy();
    await jobsReach(server, 0);
    expect(server.spooled()).toEqual([]);
  });
});

test('hanging up on a running job stops it', async () => {
  const server = await serverForTest();
  const voice = await wavOf('voices/slt/1.opus');
  // Enrolment leaves a trace if it runs to its end, which a hundred files make a long way off.
  const form = new FormData();
  for (let i = 0; i < 100; i++) form.append('audio', new Blob([voice.with(100 + i, 1)]));
  const request = new Response(form);
  const { outgoing } = server.begin(
    'POST',
    '/v1/speakers/slt/recordings',
    Object.fromEntries(request.headers),
  );
  outgoing.end(new Uint8Array(await request.arrayBuffer()));
  const lastFileSize = () =>
    server.spooled().filter((path) => statSync(path).size === voice.length).length;
  await expect
    .poll(lastFileSize, { ...PATIENTLY, interval: 5 })
    .toBe(100 - Math.floor(1e6 / voice.length));
  outgoing.destroy();

  await jobsReach(server, 0);
  expect(server.spooled()).toEqual([]);
  await server.enroll('awb');
  expect((await server.call('GET', '/v1/speakers')).body).toMatchObject([{ speaker: 'awb' }]);
  await expect
    .poll(() => server.logs, PATIENTLY)
    .toContainEqual(expect.objectContaining({ status: 499 }));
});

describe('stalls', () => {
  let server: Server;
  beforeAll(async () => (server = await startServer(['--stall-seconds', '1'])).stop);
  beforeAll(() => server.enroll('awb'));

  test('an upload that stalls is answered and freed', async () => {
    const { outgoing, answer } = server.begin('POST', '/v1/identify');
    outgoing.write(clip.subarray(0, 100));
    expect(await answer).toMatchObject({ status: 408, body: { code: 'stalled' } });
    await jobsReach(server, 0);
  });

  test('a live stream that stalls is told and freed', async () => {
    const live = await openLive(server);
    expect(await live.closed).toBe(1008);
    expect(live.messages).toMatchObject([{ type: 'error', error: { code: 'stalled' } }]);
    await streamsReach(server, 0);
  });
});
