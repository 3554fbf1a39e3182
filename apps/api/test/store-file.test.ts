import { copyFileSync, existsSync, renameSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { demo } from './support/audio.js';
import { serverForTest, type Server } from './support/server.js';

const identify = (server: Server) => server.call('POST', '/v1/identify', demo('clips/slt.opus'));

test('every thread follows the store’s path through mv, cp and deletion', async () => {
  const server = await serverForTest(['--threads', '2']);
  const { db } = server;
  await server.enroll('first', 'slt');
  copyFileSync(db, `${db}.first`);
  await server.call('PATCH', '/v1/speakers/first', '{"speaker":"second"}');
  copyFileSync(db, `${db}.second`);
  async function expectOnly(speaker: string) {
    const answers = await Promise.all([1, 2, 3, 4].map(() => identify(server)));
    expect(answers.map(({ body }) => body.speaker)).toEqual(Array(4).fill(speaker));
    expect((await server.call('GET', '/v1/speakers')).body).toMatchObject([{ speaker }]);
    expect((await server.call('GET', '/readyz')).status).toBe(200);
  }
  await expectOnly('second');

  renameSync(`${db}.first`, db);
  await expectOnly('first');
  copyFileSync(`${db}.second`, db);
  await expectOnly('second');

  rmSync(db);
  for (const path of ['/readyz', '/v1/speakers', '/v1/speakers/second']) {
    expect((await server.call('GET', path)).status).toBe(503);
  }
  expect((await identify(server)).status).toBe(503);
  renameSync(`${db}.second`, db);
  await expectOnly('second');
});

test('a thread that starts after the store was deleted does not make another', async () => {
  const server = await serverForTest();
  rmSync(server.db);
  expect((await identify(server)).status).toBe(503);
  expect(existsSync(server.db)).toBe(false);
});
