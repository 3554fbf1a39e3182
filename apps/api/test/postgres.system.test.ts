import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { demo, wavOf } from './support/audio.js';
import { analyzed, saved, send } from './support/conversations.js';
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

test('a conversation is analysed on the queue with no worker started, through a kill', async () => {
  const server = await serverForTest(['--db', cluster.url]);
  const long = await wavOf(...Array(6).fill('conversation.opus'));
  const add = async () => (await server.call('POST', '/v1/conversations', long)).body.id;
  const [kept, cancelled] = [await add(), await add()];
  expect((await server.call('DELETE', `/v1/jobs/${cancelled}`)).body.state).toBe('cancelled');
  await expect
    .poll(async () => (await server.call('GET', `/v1/jobs/${kept}`)).body.state, PATIENTLY)
    .toBe('running');
  await server.restart('SIGKILL');
  const replica = await serverForTest(['--db', cluster.url]);
  const { state, version } = await analyzed(replica, kept);
  expect(state).toBe('ready');

  await send(server, 'POST', `/v1/conversations/${kept}/analysis`, { version, count: 2 });
  server.child.kill('SIGTERM');
  expect(await server.exited).toBe(0);
  expect(await analyzed(replica, kept)).toMatchObject({ state: 'ready', voices: { length: 2 } });
  expect((await replica.call('GET', `/v1/jobs/${cancelled}`)).body.state).toBe('cancelled');
});

test("a role that may not make the queue's schema still gets its analyses", async () => {
  const statements = 'create role modest login; create schema modest authorization modest';
  execFileSync('psql', [cluster.url, '-qc', statements]);
  const server = await serverForTest(['--db', cluster.url.replace('whospoke@', 'modest@')]);
  expect((await saved(server, '', demo('clips/awb.opus'))).state).toBe('ready');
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

test('a database that goes silent fails every request, and is used again when it answers', async () => {
  const server = await serverForTest(['--db', cluster.url]);
  const before = await identify(server, 'rms');
  cluster.signal('SIGSTOP');
  try {
    const answers = await Promise.all([
      server.call('GET', '/readyz'),
      server.call('GET', '/v1/speakers'),
      server.call('DELETE', '/v1/speakers/rms'),
      ...['awb', 'rms', 'slt'].map((voice) => identify(server, voice)),
    ]);
    for (const answer of answers) {
      expect(answer).toMatchObject({ status: 503, body: { code: 'store-unavailable' } });
    }
    expect(answers[2].body.detail).toMatch(/^Nobody was erased.* not answered for 10 s/);
  } finally {
    cluster.signal('SIGCONT');
  }
  await expect.poll(() => identify(server, 'rms'), PATIENTLY).toEqual(before);
  await expect.poll(async () => (await server.call('GET', '/readyz')).status, PATIENTLY).toBe(200);
});

test('a store connects where psql does, and without a warning', () => {
  const { folder, account } = cluster;
  const run = (program: string, flags: string[]) =>
    execFileSync(program, flags, { cwd: folder, stdio: 'pipe', ...account });
  const OPEN = `import { openStore } from '@whospoke/pipeline/node';
    await (await openStore(process.argv[1], { create: true })).close();`;
  function expectAsPsql(query: string, connects: boolean) {
    const options = {
      cwd: import.meta.dirname,
      env: { PATH: process.env.PATH, HOME: folder, PGPASSFILE: join(folder, '.pgpass') },
    };
    const url = cluster.url + query;
    const ours = spawnSync(process.execPath, ['--input-type=module', '-e', OPEN, url], options);
    const psql = spawnSync('psql', ['-w', url, '-c', 'select'], options);
    expect([query, ours.status === 0, psql.status === 0]).toEqual([query, connects, connects]);
    expect(String(ours.stderr)).not.toMatch(/warning/i);
  }
  function restartWith(rule: string) {
    writeFileSync(join(folder, 'data/pg_hba.conf'), `${rule} all all 127.0.0.1/32 scram-sha-256`);
    cluster.stop();
    cluster.start();
  }

  run('psql', [cluster.url, '-c', `alter role whospoke password 'se:cret'`]);
  restartWith('host');
  expectAsPsql('', false);
  writeFileSync(join(folder, '.pgpass'), '*:*:*:whospoke:se\\:cret\n', { mode: 0o600 });
  expectAsPsql('', true);
  expectAsPsql('?sslmode=prefer', true);
  expectAsPsql('?sslmode=require', false);

  const certificate = '-x509 -nodes -subj /CN=db -keyout data/server.key -out data/server.crt';
  run('openssl', ['req', ...certificate.split(' ')]);
  appendFileSync(join(folder, 'data/postgresql.conf'), 'ssl = on\n');
  restartWith('hostssl');
  for (const mode of ['allow', 'prefer', 'require']) expectAsPsql(`?sslmode=${mode}`, true);
  for (const mode of ['disable', 'verify-full']) expectAsPsql(`?sslmode=${mode}`, false);
  const authority = `sslrootcert=${folder}/data/server.crt`;
  expectAsPsql(`?sslmode=verify-ca&${authority}`, true);
  expectAsPsql(`?sslmode=verify-full&${authority}`, false);
});
