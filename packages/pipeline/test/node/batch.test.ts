import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { WORKING_RATE, encodeWav } from '@whospoke/pipeline';
import { WorkerPool, openRecognizer, openStore, runBatch, type Job } from '@whospoke/pipeline/node';
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { VOICES, clip, collect, demoPath, joined, scratch, take } from '../recognizer/voices.js';

const freshPath = scratch();
const db = freshPath();

const enrolment = (speaker: string, voice = speaker, number = 1) =>
  ({ kind: 'enroll', speaker, clips: [demoPath(`voices/${voice}/${number}`)] }) as const;
const identification = (voice: string) =>
  ({ kind: 'identify', audio: demoPath(`clips/${voice}`) }) as const;

beforeAll(async () => {
  await collect(
    runBatch(
      VOICES.map((voice) => enrolment(voice)),
      { db, create: true },
    ),
  );
});

describe('a batch', () => {
  it('has the outcomes of one thread, in order, bad files included', async () => {
    const round: Job[] = [
      ...[...VOICES, 'kal', 'missing'].map(identification),
      { kind: 'verify', speaker: 'awb', audio: readFileSync(demoPath('clips/awb')) },
      { kind: 'track', audio: demoPath('clips/slt'), waveform: true },
    ];
    const expected = await collect(runBatch(round, { db, threads: 1 }));
    expect(expected).toMatchObject([
      ...[...VOICES, null].map((speaker) => ({ value: { speaker } })),
      { error: { code: 'file-not-found' } },
      { value: { speaker: 'awb' } },
      { value: { waveform: { peaks: expect.any(Array) } } },
    ]);
    // Enough rounds for the other threads to start and take part.
    const rounds = (items: readonly unknown[]) => Array(20).fill(items).flat();
    const progress: number[] = [];
    const onProgress = (done: number) => progress.push(done);
    expect(await collect(runBatch(rounds(round), { db, threads: 3, onProgress }))).toEqual(
      rounds(expected),
    );
    expect(progress.at(-1)).toBe(20 * round.length);
  });

  it('goes on in other threads while the caller is busy', async () => {
    const other = freshPath();
    const batch = runBatch(
      VOICES.map((voice) => enrolment(voice)),
      { db: other, create: true, threads: 2 },
    );
    await batch.next();
    const store = await openStore(other);
    await vi.waitFor(async () => expect(await store.list()).toHaveLength(3), 60_000);
    expect(await collect(batch)).toHaveLength(2);
  });

  it('compares each voice with those before it, whichever is stored first', async () => {
    const jobs = [
      enrolment('awb'),
      enrolment('slt'),
      enrolment('double', 'slt', 2),
      enrolment('rms'),
      enrolment('unknown', 'rms'),
    ];
    const run = (threads: number) =>
      collect(runBatch(jobs, { db: freshPath(), create: true, threads }));
    const alone = await run(1);
    expect(alone).toMatchObject([
      { value: { added: 1 } },
      { value: { added: 1 } },
      { error: { code: 'voice-already-enrolled' } },
      { value: { added: 1 } },
      { error: { code: 'invalid-name' } },
    ]);
    expect(await run(3)).toEqual(alone);
  });

  it('lets a job see what the jobs before it enrolled', async () => {
    const jobs = [enrolment('awb'), identification('slt'), enrolment('slt'), identification('slt')];
    const outcomes = await collect(runBatch(jobs, { db: freshPath(), create: true, threads: 2 }));
    expect(outcomes).toMatchObject([
      {},
      { value: { speaker: null } },
      {},
      { value: { speaker: 'slt' } },
    ]);
  });

  it('throws once for a fault of the set-up', async () => {
    const failure = (config: object) =>
      collect(runBatch(VOICES.map(identification), config)).catch((error) => error.code);
    expect(await failure({ db: freshPath() })).toBe('store-not-found');
    expect(await failure({ db: freshPath(), create: true })).toBe('no-speakers');
    expect(await failure({ db, threads: 0 })).toBe('invalid-argument');
  });

  it('starts no thread for work that would not repay one', async () => {
    const onWorker = vi.fn();
    process.on('worker', onWorker);
    onTestFinished(() => void process.off('worker', onWorker));
    await collect(runBatch([identification('awb')], { db, threads: 4 }));
    await collect(runBatch(VOICES.map(identification), { db }));
    expect(onWorker).not.toHaveBeenCalled();
    await collect(runBatch(VOICES.map(identification), { db, threads: 2 }));
    expect(onWorker).toHaveBeenCalledTimes(2);
  });

  it('moves to threads, at most one a core, once it sees much work ahead', async () => {
    const onWorker = vi.fn();
    process.on('worker', onWorker);
    onTestFinished(() => void process.off('worker', onWorker));
    const cores = availableParallelism();
    const jobs = Array.from({ length: 100_000 }, (_, i) => identification(VOICES[i % 3]));
    let [done, sinceMove] = [0, 0];
    for await (const outcome of runBatch(jobs, { db })) {
      expect(outcome).toMatchObject({ value: { speaker: VOICES[done++ % 3] } });
      if ((cores === 1 || onWorker.mock.calls.length > 0) && ++sinceMove === 10) break;
    }
    expect(sinceMove).toBe(10);
    expect(onWorker.mock.calls.length).toBeLessThanOrEqual(cores);
  });

  it('stops when it is aborted', async () => {
    const controller = new AbortController();
    const batch = runBatch(Array(10_000).fill(identification('awb')), {
      db,
      threads: 2,
      signal: controller.signal,
    });
    await batch.next();
    controller.abort();
    await expect(batch.next()).rejects.toMatchObject({ name: 'AbortError' });
  });
});

describe('a worker pool', () => {
  function startPool() {
    const pool = new WorkerPool({ db, threads: 1 });
    onTestFinished(() => pool.close());
    return pool;
  }

  it('gives the results and the error codes of the calling thread, with a method per job', async () => {
    const pool = startPool();
    const job = identification('rms');
    for (const method of [undefined, 'markov'] as const) {
      const here = await openRecognizer({ db, method });
      expect(await pool.run({ ...job, method })).toEqual(await here.identify(job.audio));
    }
    await expect(pool.run({ ...job, audio: new Uint8Array(99) })).rejects.toMatchObject({
      code: 'not-audio',
    });
  });

  it('stops aborted jobs, running or queued, and carries on with the rest', async () => {
    const pool = startPool();
    const long = freshPath('long.wav');
    writeFileSync(long, encodeWav((await take('awb')).samples));
    const controller = new AbortController();
    const job = { kind: 'enroll', speaker: 'late', clips: Array(100_000).fill(long) } as const;
    await pool.run(identification('awb'));
    const aborted = [job, job].map((each) =>
      pool.run(each, controller).catch((error) => error.name),
    );
    const last = pool.run(identification('awb'));
    expect([pool.running, pool.queued]).toEqual([1, 2]);
    setTimeout(() => controller.abort(), 300);
    expect(await Promise.all(aborted)).toEqual(['AbortError', 'AbortError']);
    expect((await last).scores).toHaveLength(3);
  });

  it('rebuilds stale models on one thread', async () => {
    // An embedder that leaves a mark for each piece of speech.
    const [module, marks] = [freshPath('marking.mjs'), freshPath('marks')];
    writeFileSync(
      module,
      `import { appendFileSync } from 'node:fs';
      import lpc from ${JSON.stringify(new URL('lpc-embedder.mjs', import.meta.url))};
      const embed = (samples) => (appendFileSync(${JSON.stringify(marks)}, '.'), lpc.embed(samples));
      export default { id: 'marking', embed };`,
    );
    const marksWith = async (method: string, threads: number) => {
      writeFileSync(marks, '');
      const pool = new WorkerPool({ db, method, embedders: { [method]: module }, threads });
      const results = await Promise.all(VOICES.map((voice) => pool.run(identification(voice))));
      await pool.close();
      expect(results.map(({ scores }) => scores[0].speaker)).toEqual(VOICES);
      return readFileSync(marks).length;
    };
    expect(await marksWith('shared', 3)).toBe(await marksWith('alone', 1));
  });

  it('reports a job’s progress', async () => {
    const controller = new AbortController();
    const job = { kind: 'enroll', speaker: 'late', clips: Array(1000).fill(demoPath('clips/kal')) };
    const onProgress = (fraction: number) => fraction > 0 && controller.abort(fraction);
    const fraction = await startPool()
      .run(job, { signal: controller.signal, onProgress })
      .catch(Number);
    expect(fraction).toBeLessThan(1);
  });

  it('finishes its jobs before it closes', async () => {
    const pool = new WorkerPool({ db, threads: 1 });
    const results = Promise.all(VOICES.map((voice) => pool.run(identification(voice))));
    await pool.close();
    expect((await results).map(({ speaker }) => speaker)).toEqual(VOICES);
  });

  async function live(after = async () => {}) {
    const bytes = encodeWav(joined(await clip('slt'), await clip('rms')).samples).subarray(44);
    async function* pcm() {
      for (let at = 0; at < bytes.length; at += 3200) yield bytes.subarray(at, at + 3200);
      await after();
    }
    return { pcm: pcm(), sampleRate: WORKING_RATE };
  }

  it('tracks several live streams on one thread, as the calling thread would', async () => {
    const pool = startPool();
    const expected = await collect((await openRecognizer({ db })).trackLive(await live()));
    const streams = await Promise.all(
      [1, 2, 3].map(async () => collect(pool.trackLive(await live()))),
    );
    expect(streams).toEqual([expected, expected, expected]);
  });

  it('ends a live stream on an abort, on a fault of its source, and on bad options', async () => {
    const pool = startPool();
    const controller = new AbortController();
    const stalled = await live(() => (controller.abort(), new Promise(() => {})));
    await expect(
      collect(pool.trackLive(stalled, { signal: controller.signal })),
    ).rejects.toMatchObject({ name: 'AbortError' });
    await expect(
      collect(pool.trackLive(await live(() => Promise.reject(new Error('Unplugged'))))),
    ).rejects.toThrow('Unplugged');
    await expect(
      collect(pool.trackLive(await live(), { speakers: ['kal'] })),
    ).rejects.toMatchObject({ code: 'speaker-not-found' });
  });
});
