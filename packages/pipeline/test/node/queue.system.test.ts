import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { join, relative } from 'node:path';
import { openStore, runBatch, type Job } from '@whospoke/pipeline/node';
import { JobQueue, runQueued, startWorker } from '@whospoke/pipeline/queue';
import { expect, it, onTestFinished, vi } from 'vitest';
import { VOICES, collect, demoPath, scratch } from '../recognizer/voices.js';
import { behindSwitch, dump, query, scratchDatabases } from '../store/postgres.js';

const freshDatabase = scratchDatabases();
const freshPath = scratch();

const enrolments = VOICES.map((speaker): Job => ({
  kind: 'enroll',
  speaker,
  clips: [demoPath(`voices/${speaker}/1`)],
}));
const identifications = [...VOICES, 'kal'].map((voice): Job => ({
  kind: 'identify',
  audio: demoPath(`clips/${voice}`),
  options: { top: Infinity },
}));

function workerProcess(db: string) {
  const script = `import { startWorker } from '@whospoke/pipeline/queue';
    await startWorker({ db: process.argv[1], threads: 1 });`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', script, db], {
    cwd: import.meta.dirname,
    stdio: 'inherit',
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

async function enrolled() {
  const db = await freshDatabase();
  await collect(runBatch(enrolments, { db, create: true }));
  return db;
}

const queued = async (db: string) => (await query(db, 'select from whospoke_queue.job')).length;

it('enrols, identifies and tracks as a local run does, and leaves no result behind', async () => {
  const [db, local] = [await freshDatabase(), freshPath()];
  workerProcess(db);
  const config = {
    create: true,
    method: 'gmm',
    settings: { components: 8 },
    minConfidence: 0,
  } as const;
  const tracking: Job = {
    kind: 'track',
    audio: relative('.', demoPath('conversation')),
    waveform: true,
  };
  for (const jobs of [enrolments, [...identifications, tracking]]) {
    const outcomes = await collect(runQueued(jobs, { ...config, db }));
    expect(outcomes.filter(({ ok }) => !ok)).toEqual([]);
    expect(JSON.stringify(outcomes)).toBe(
      JSON.stringify(await collect(runBatch(jobs, { ...config, db: local }))),
    );
  }
  expect(await queued(db)).toBe(0);
  const store = await openStore(db);
  for (const voice of VOICES) await store.remove(voice);
  // Names, as text or within base64, would show as a word of their own or a long run of letters.
  expect((await dump(db)).match(/\b(awb|rms|slt)\b|[A-Za-z0-9+/]{40}/g)).toBeNull();
});

it('gives each file one result when one of two workers is killed in mid-job, or a file is bad', async () => {
  const db = await enrolled();
  const [pipe, real, bad] = [freshPath('clip.opus'), freshPath('clip.opus'), freshPath('bad.wav')];
  execFileSync('mkfifo', [pipe]);
  writeFileSync(real, readFileSync(demoPath('clips/rms')));
  writeFileSync(bad, 'These are words, and no audio.');
  const jobs: Job[] = [
    { kind: 'identify', audio: pipe },
    { kind: 'identify', audio: bad },
    ...identifications,
  ];

  const doomed = workerProcess(db);
  const outcomes = collect(runQueued(jobs, { db }));
  // Opening a pipe waits for its reader, so the first worker is now within the first job.
  const writer = await open(pipe, 'w');
  workerProcess(db);
  renameSync(real, pipe);
  doomed.kill('SIGKILL');
  onTestFinished(() => writer.close());

  expect(await outcomes).toEqual(await collect(runBatch(jobs, { db })));
  expect((await outcomes).slice(0, 2)).toMatchObject([
    { value: { speaker: 'rms' } },
    { error: { code: 'not-audio' } },
  ]);
});

it('finishes a batch through an outage of the database', async () => {
  const direct = await enrolled();
  const { url: db, turn } = await behindSwitch(direct);
  const jobs = Array(10).fill(identifications).flat();
  workerProcess(db);
  const batch = runQueued(jobs, { db });
  const first = await batch.next();
  turn(false);
  setTimeout(() => turn(true), 1500);
  expect([first.value, ...(await collect(batch))]).toEqual(
    await collect(runBatch(jobs, { db: direct })),
  );
});

it('takes its jobs back when it is aborted', async () => {
  const db = await enrolled();
  const controller = new AbortController();
  const ended = collect(runQueued(identifications, { db, signal: controller.signal })).catch(
    (error) => error.name,
  );
  await vi.waitFor(async () => expect(await queued(db)).toBe(identifications.length), 60_000);
  controller.abort();
  expect(await ended).toBe('AbortError');
  expect(await queued(db)).toBe(0);
});

async function workerHere(db: string, config = {}) {
  const errors: unknown[] = [];
  const jobs: unknown[] = [];
  const worker = await startWorker({
    db,
    threads: 1,
    onError: (error) => errors.push(error),
    onJob: (job) => jobs.push(job),
    ...config,
  });
  onTestFinished(() => worker.close());
  return { errors, jobs };
}

it('keeps a job through a restart of its submitter, and runs it once', async () => {
  const db = await enrolled();
  const [job] = identifications;
  const before = await JobQueue.open({ db });
  const abandoned = before.run(job, { id: '7' }).catch((error) => error.code);
  await vi.waitFor(async () => expect(await queued(db)).toBe(1), 60_000);
  await before.close();
  expect([await abandoned, await queued(db)]).toEqual(['aborted', 1]);

  const { jobs } = await workerHere(db);
  await vi.waitFor(() => expect(jobs).toHaveLength(1), 60_000);
  const after = await JobQueue.open({ db });
  onTestFinished(() => after.close());
  expect(await after.run(job, { id: '7' })).toMatchObject({ speaker: VOICES[0] });
  expect([jobs.length, await queued(db)]).toEqual([1, 0]);
});

it('clears an uncollected result after minutes, or after a day if its job has an id', async () => {
  const db = await enrolled();
  const queue = await JobQueue.open({ db });
  const [job] = identifications;
  const abandoned = Promise.allSettled([queue.run(job), queue.run(job, { id: 'kept' })]);
  await vi.waitFor(async () => expect(await queued(db)).toBe(2), 60_000);
  await Promise.all([queue.close(), abandoned]);
  await workerHere(db);
  const finished = `select id from whospoke_queue.job where state = 'completed'`;
  await vi.waitFor(async () => expect(await query(db, finished)).toHaveLength(2), 60_000);
  const leftAfter = async (minutes: number) => {
    const ms = minutes * 60_000;
    await query(db, `update whospoke_queue.job set finished_at_ms = finished_at_ms - ${ms}`);
    await workerHere(db);
    return query(db, finished);
  };
  expect(await leftAfter(3)).toHaveLength(2);
  expect(await leftAfter(10)).toEqual([{ id: 'job-kept' }]);
  expect(await leftAfter(24 * 60)).toEqual([]);
});

it('tells its submitter of a track that a worker left out', async () => {
  const [db, audio] = [await enrolled(), freshPath('two.mka')];
  const tracks = '-map 0:a -map 0:a -c copy -disposition:a:0 0 -disposition:a:1 default';
  execFileSync('ffmpeg', ['-v', 'error', '-i', demoPath('clips/rms'), ...tracks.split(' '), audio]);
  await workerHere(db);
  const onSkippedTrack = vi.fn();
  await collect(runQueued([{ kind: 'identify', audio }], { db, onSkippedTrack }));
  expect(onSkippedTrack.mock.calls).toEqual([[1, expect.any(String), audio]]);
});

it('reports the progress of a job that a worker has in hand, and stops it on an abort', async () => {
  const db = await enrolled();
  const { jobs } = await workerHere(db);
  const queue = await JobQueue.open({ db });
  onTestFinished(() => queue.close());
  const controller = new AbortController();
  const clips = Array(10_000).fill(demoPath('clips/kal'));
  const onProgress = (fraction: number) => fraction > 0 && controller.abort();
  await expect(
    queue.run({ kind: 'enroll', speaker: 'kal', clips }, { signal: controller.signal, onProgress }),
  ).rejects.toMatchObject({ name: 'AbortError' });
  await vi.waitFor(async () => expect(await queued(db)).toBe(0), 60_000);
  expect(jobs).toMatchObject([{ error: { code: 'aborted' } }]);
});

/** The database behind a real PgBouncer, with so few connections that the store and queue share them. */
async function behindPgBouncer(url: string, mode: string) {
  const { hostname, port, username, password } = new URL(url);
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const ownPort = (probe.address() as AddressInfo).port;
  await once(probe.close(), 'close');
  const settings = freshPath('pgbouncer.ini');
  writeFileSync(
    settings,
    `[databases]
* = host=${hostname} port=${port || 5432} user=${username} ${password && `password=${password}`}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${ownPort}
unix_socket_dir =
auth_type = any
pool_mode = ${mode}
default_pool_size = ${mode === 'session' ? 40 : 2}
${process.getuid?.() === 0 ? 'user = nobody' : ''}`,
  );
  const bouncer = spawn('pgbouncer', [settings], {
    env: { PATH: `${process.env.PATH}:/usr/sbin` },
    stdio: 'ignore',
  });
  onTestFinished(() => void bouncer.kill('SIGKILL'));
  const bounced = Object.assign(new URL(url), { host: `127.0.0.1:${ownPort}` }).href;
  await vi.waitFor(() => query(bounced, 'select'), 20_000);
  return bounced;
}

it.each([
  ['behind PgBouncer, pooling sessions', (url) => behindPgBouncer(url, 'session')],
  ['behind PgBouncer, pooling transactions', (url) => behindPgBouncer(url, 'transaction')],
  [
    'with options in its URL',
    async (url) => (await query(url, 'create schema own'), `${url}?options=-c%20search_path%3Down`),
  ],
])('works %s', async (_name, reach) => {
  const db = await reach(await freshDatabase());
  const { errors } = await workerHere(db);
  const outcomes = await collect(
    runQueued([...enrolments, ...identifications], { db, create: true }),
  );
  expect(outcomes.map(({ value }) => value.speaker)).toEqual([...VOICES, ...VOICES, null]);
  expect(errors).toEqual([]);
});

it('runs an embedder that the worker has under the job’s name, and no other', async () => {
  const db = await enrolled();
  const module = join(import.meta.dirname, 'lpc-embedder.mjs');
  const newer = freshPath('newer.mjs');
  writeFileSync(newer, readFileSync(module, 'utf8').replace('lpc-1', 'lpc-2'));
  await workerHere(db, { embedders: { lpc: module, changed: newer } });
  const embedders = { lpc: module, changed: module, other: module };
  const run = (method: string) => collect(runQueued(identifications, { db, method, embedders }));
  expect(await run('lpc')).toEqual(
    await collect(runBatch(identifications, { db, method: 'lpc', embedders })),
  );
  await expect(run('changed')).rejects.toThrow(/another version of the changed method/);
  await expect(run('other')).rejects.toThrow(/no embedder called "other"/);
});

it('refuses to work with another background model than the batch’s', async () => {
  const db = await enrolled();
  const worker = await startWorker({ db, threads: 1, background: Uint8Array.of(1) });
  await expect(
    collect(runQueued(identifications, { db })).finally(worker.close),
  ).rejects.toMatchObject({ code: 'invalid-background' });
});

it('needs PostgreSQL', async () => {
  await expect(startWorker({ db: freshPath() })).rejects.toMatchObject({
    code: 'invalid-argument',
  });
});
