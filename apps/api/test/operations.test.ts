import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { DEFAULT_METHOD, METHOD_NAMES } from '@whospoke/pipeline';
import { expect, test } from 'vitest';
import { demo, pcmOf } from './support/audio.js';
import { openLive } from './support/live.js';
import { PATIENTLY, serverForTest } from './support/server.js';

const methods = METHOD_NAMES.filter((name) => name !== 'neural');

test('a new server is ready, and describes and counts what it does', async () => {
  const server = await serverForTest(['--max-megabytes', '5']);
  expect(await server.call('GET', '/readyz')).toEqual({ status: 200, body: { status: 'ok' } });
  expect((await server.call('GET', '/v1/capabilities')).body).toMatchObject({
    methods,
    defaultMethod: DEFAULT_METHOD,
    maxMegabytes: 5,
  });
  expect(await server.call('POST', '/v1/identify', demo('clips/awb.opus'))).toMatchObject({
    status: 409,
    body: { code: 'no-speakers' },
  });
  const labels = '{method="POST",route="/v1/identify",status="409"}';
  expect(await server.metric(`whospoke_request_duration_seconds_count${labels}`)).toBe(1);

  const document = (await server.call('GET', '/openapi.json')).body;
  const track = document.paths['/v1/track'].post;
  expect(track.security).toEqual([{ key: [] }, { recognitionKey: [] }]);
  expect(track.parameters).toEqual(
    expect.arrayContaining(
      [
        ['method', { type: 'string', enum: METHOD_NAMES }],
        ['speakers', { type: 'array', items: { type: 'string' } }],
        ['closedSet', { type: 'boolean' }],
        ['minConfidence', { type: 'number', minimum: 0, maximum: 1 }],
      ].map(([name, schema]) =>
        expect.objectContaining({ name, required: false, schema: expect.objectContaining(schema) }),
      ),
    ),
  );
  const references = [...JSON.stringify(document).matchAll(/#\/components\/schemas\/(\w+)/g)];
  expect(new Set(references.map(([, name]) => name))).toEqual(
    new Set(Object.keys(document.components.schemas)),
  );
});

test('a shutdown finishes the upload and sums up the live stream that are under way', async () => {
  const server = await serverForTest();
  await server.enroll('awb');
  const clip = demo('clips/awb.opus');
  const upload = server.begin('POST', '/v1/identify', { Connection: 'keep-alive' });
  upload.outgoing.write(clip.subarray(0, 100));
  const live = await openLive(server);
  live.send(await pcmOf('clips/awb.opus'));
  await expect.poll(() => live.messages.length, PATIENTLY).toBeGreaterThan(0);
  await expect.poll(() => server.metric('whospoke_jobs'), PATIENTLY).toBe(1);

  server.child.kill('SIGTERM');
  expect(await live.closed).toBe(1001);
  expect(live.messages.at(-1)).toMatchObject({ type: 'summary', speakers: [{ speaker: 'awb' }] });
  await expect(server.begin('GET', '/readyz').answer).rejects.toThrow('ECONNREFUSED');
  upload.outgoing.end(clip.subarray(100));
  expect(await upload.answer).toMatchObject({ status: 200, body: { speaker: 'awb' } });
  expect(await server.exited).toBe(0);
  expect(server.logs.at(-1)).toMatchObject({ msg: 'stopped' });
});

test('a second signal stops it at once, and leaves no upload on the disk', async () => {
  const server = await serverForTest();
  server.begin('POST', '/v1/track').outgoing.write(new Uint8Array(1_500_000));
  await expect.poll(server.spooled, PATIENTLY).toHaveLength(1);
  const signals = setInterval(() => server.child.kill('SIGTERM'), 200);
  expect(await server.exited.finally(() => clearInterval(signals))).toBe(1);
  expect(server.spooled()).toEqual([]);
});

test('a kill leaves no upload either, once the server has started again', async () => {
  const server = await serverForTest();
  server.begin('POST', '/v1/track').outgoing.write(new Uint8Array(1_500_000));
  await expect.poll(server.spooled, PATIENTLY).toHaveLength(1);
  // As on a system where an upload keeps its name.
  writeFileSync(join(server.folder, `whospoke-upload-${server.child.pid}-${randomUUID()}`), 'RIFF');
  await server.restart('SIGKILL');
  expect(server.spooled()).toEqual([]);
});

test('a connection that was never used does not hold up a shutdown', async () => {
  const server = await serverForTest(['--stall-seconds', '3600']);
  const { hostname, port } = new URL(server.url);
  await once(connect(Number(port), hostname).resume(), 'connect');
  await server.fetch('/healthz');
  server.child.kill('SIGTERM');
  expect(await server.exited).toBe(0);
});

test('it shuts down though the reader of its log has gone', async () => {
  const server = await serverForTest();
  server.child.stdout.destroy();
  server.child.kill('SIGTERM');
  expect(await server.exited).toBe(0);
});
