import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { copy, demo, ok, run, save, start } from './harness.js';

const server = process.env.WHOSPOKE_TEST_POSTGRES;
if (!server) throw new Error('Set WHOSPOKE_TEST_POSTGRES to the URL of a PostgreSQL server.');
const name = `cli_${randomUUID().replaceAll('-', '')}`;
const db = ['--db', Object.assign(new URL(server), { pathname: name }).href];
const admin = new pg.Client(server);

beforeAll(async () => {
  await admin.connect();
  await admin.query(`create database ${name}`);
});

afterAll(async () => {
  await admin.query(`drop database ${name} with (force)`);
  await admin.end();
});

it('prints through the queue what it prints locally, and stops a worker on Ctrl-C', async () => {
  const worker = start('worker', '--jobs', '1', ...db);
  try {
    expect(ok('enroll', demo('voices'), '--queue', ...db)).toBe(ok('enroll', demo('voices')));
    save(`${copy(demo('clips'), 'clips')}/bad.wav`, 'not audio');
    for (const args of [
      ['identify', '--json'],
      ['track', '--format', 'rttm'],
    ]) {
      expect(run([...args, 'clips', '--queue', ...db])).toEqual(run([...args, 'clips']));
    }
    expect(run(['scan', 'clips', '--queue', ...db])).toEqual(run(['scan', 'clips']));
  } finally {
    worker.child.kill('SIGINT');
  }
  expect(await worker.closed).toBe(0);
});

it('says that it waits when no worker runs, and ends on Ctrl-C', async () => {
  const { child, output, closed } = start('enroll', demo('voices'), '--queue', ...db);
  try {
    await expect.poll(() => output.stderr, { timeout: 60_000 }).toMatch(/whospoke worker/);
  } finally {
    child.kill('SIGINT');
  }
  expect(await closed).toBe(2);
  expect(output.stderr).toMatch(/off the queue/);
});
