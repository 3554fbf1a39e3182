import { beforeAll, expect, test } from 'vitest';
import { demo } from './support/audio.js';
import { startCluster } from './support/postgres.js';
import { PATIENTLY, serverForTest, type Server } from './support/server.js';

let cluster: Awaited<ReturnType<typeof startCluster>>;
beforeAll(async () => (cluster = await startCluster()).remove);

const identify = (server: Server, voice: string) =>
  server.call('POST', '/v1/identify', demo(`clips/${voice}.opus`));

test("replicas that start together see each other's changes", async () => {
  const flags = ['--db', cluster.url];
  const [first, second] = await Promise.all([serverForTest(flags), serverForTest(flags)]);
  await Promise.all([first.enroll('awb'), second.enroll('slt')]);
  expect((await identify(second, 'awb')).body.speaker).toBe('awb');
  expect((await identify(first, 'slt')).body.speaker).toBe('slt');

  await first.call('PATCH', '/v1/speakers/awb', '{"speaker":"renamed"}');
  expect((await identify(second, 'awb')).body.speaker).toBe('renamed');
  await second.call('DELETE', '/v1/speakers/slt');
  expect((await identify(first, 'slt')).body).toMatchObject({
    status: 'unknown',
    scores: [{ speaker: 'renamed' }],
  });
});

test('the API outlives a restart of the database', async () => {
  const server = await serverForTest(['--db', cluster.url]);
  await server.enroll('rms');
  expect((await identify(server, 'rms')).body.speaker).toBe('rms');

  cluster.stop();
  try {
    const unavailable = { status: 503, body: { code: 'store-unavailable' } };
    expect(await server.call('GET', '/readyz')).toMatchObject(unavailable);
    expect(await server.call('GET', '/v1/speakers')).toMatchObject(unavailable);
    expect(await identify(server, 'rms')).toMatchObject(unavailable);
    expect((await server.call('GET', '/healthz')).status).toBe(200);
  } finally {
    cluster.start();
  }

  await expect.poll(async () => (await server.call('GET', '/readyz')).status, PATIENTLY).toBe(200);
  expect((await identify(server, 'rms')).body.speaker).toBe('rms');
  await server.enroll('after', 'slt');
  expect((await identify(server, 'slt')).body.speaker).toBe('after');
});
