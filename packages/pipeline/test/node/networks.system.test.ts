import { readFileSync } from 'node:fs';
import { WORKING_RATE, encodeWav } from '@whospoke/pipeline';
import { readCorpus } from '@whospoke/pipeline/corpus';
import { evaluateCorpus } from '@whospoke/pipeline/evaluate';
import { WorkerPool, resolveModels, runBatch } from '@whospoke/pipeline/node';
import { runQueued, startWorker } from '@whospoke/pipeline/queue';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { VOICES, collect, demoPath, take } from '../recognizer/voices.js';
import { scratchDatabases } from '../store/postgres.js';

const models = process.env.WHOSPOKE_TEST_MODELS;
if (!models) throw new Error('Set WHOSPOKE_TEST_MODELS to a folder with both networks.');
const freshDatabase = scratchDatabases();
const jobs = VOICES.map((voice) => ({ kind: 'identify', audio: demoPath(`clips/${voice}`) }));
let db: string;

beforeAll(async () => {
  db = await freshDatabase();
  const enrolments = VOICES.map((speaker) => ({
    kind: 'enroll',
    speaker,
    clips: [demoPath(`voices/${speaker}/1`)],
  }));
  await collect(runBatch(enrolments, { db, create: true, models }));
});

async function queuedWith(submitter: object, worker: object, batch = jobs) {
  const { close } = await startWorker({ db, threads: 1, ...worker });
  return collect(runQueued(batch, { db, ...submitter })).finally(close);
}

it('gives one thread’s neural results on threads and on the queue', async () => {
  const expected = await collect(runBatch(jobs, { db, models }));
  expect(expected).toMatchObject(
    VOICES.map((speaker) => ({ value: { speaker, method: 'neural' } })),
  );
  expect(await collect(runBatch(jobs, { db, models, threads: 2 }))).toEqual(expected);
  expect(await queuedWith({ models }, { models })).toEqual(expected);
});

it('stops a batch at a worker that lacks its networks', async () => {
  await expect(queuedWith({ models }, { models: 'none' })).rejects.toMatchObject({
    code: 'models-unavailable',
    message: expect.stringMatching(/worker lacks this job's embedding model/),
  });
});

it('uses no network on a worker that the submitter lacks', async () => {
  const batch = [jobs[0], { kind: 'diarize', audio: demoPath('conversation') }];
  expect(await queuedWith({ models: 'none' }, { models }, batch)).toEqual(
    await collect(runBatch(batch, { db, models: 'none' })),
  );
});

it('survives aborts and closing while the networks run', async () => {
  const pool = new WorkerPool({ db, models, threads: 1 });
  onTestFinished(() => pool.close());
  const audio = readFileSync(demoPath('voices/awb/1'));
  await pool.run(jobs[0]);
  for (const ms of [1, 20, 40, 80]) {
    const job = { kind: 'enroll', speaker: 'awb', clips: Array(1000).fill(audio) };
    await expect(pool.run(job, { signal: AbortSignal.timeout(ms) })).rejects.toMatchObject({
      name: 'TimeoutError',
    });
  }
  const bytes = encodeWav((await take('awb')).samples).subarray(44);
  async function* endless() {
    for (;;) yield bytes;
  }
  const events = pool.trackLive({ pcm: endless(), sampleRate: WORKING_RATE });
  await events.next();
  const rest = collect(events).catch((error) => error.name);
  await pool.close();
  expect(await rest).toBe('AbortError');
});

it('evaluates with the neural method, and names the network', async () => {
  const corpus = await readCorpus(demoPath('voices').replace('.opus', ''));
  const evaluation = await evaluateCorpus(corpus, { models, clips: 2 });
  expect(evaluation).toMatchObject({
    models: { embedding: (await resolveModels({ models })).embedding!.id },
    methods: [{ method: 'neural', identification: { clips: 6, correct: 6 } }],
  });
});
