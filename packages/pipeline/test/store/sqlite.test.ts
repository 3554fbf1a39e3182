import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  copyFileSync,
  existsSync,
  readFileSync,
  readdirSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { MemoryStore, Recognizer, WhospokeError, encodeWav } from '@whospoke/pipeline';
import { openRecognizer, openStore } from '@whospoke/pipeline/node';
import fc from 'fast-check';
import Database from 'libsql';
import { beforeAll, describe, expect, it } from 'vitest';
import {
  VOICES,
  clip,
  demoPath,
  part,
  scratch,
  take,
  watchedMethod,
} from '../recognizer/voices.js';
import { MARKOV, describeStore } from './suite.js';

const freshPath = scratch();

describeStore('SQLite', async () => {
  const path = freshPath();
  return () => openStore(path, { create: true });
});

function sampleStore() {
  const path = freshPath();
  copyFileSync(new URL('samples/version-1.db', import.meta.url), path);
  return path;
}

const best = async (db: string) => {
  const recognizer = await openRecognizer({ db });
  return (await recognizer.identify(await clip('slt')).finally(() => recognizer.store.close()))
    .scores[0].speaker;
};

describe('the file', () => {
  it('opens at version 1', async () => {
    expect(await best(sampleStore())).toBe('slt');
  });

  it('is private to its owner', async () => {
    const path = `${freshPath('new')}/folder/voices.db`;
    await openStore(path, { create: true });
    expect(statSync(path).mode & 0o777).toBe(0o600);
  });

  it('is not created by reading', async () => {
    const path = freshPath();
    await expect(openStore(path)).rejects.toMatchObject({ code: 'store-not-found' });
    expect(existsSync(path)).toBe(false);
  });

  it('is never named after a mistyped URL', async () => {
    const error = await openStore('postgress://awb:secret@127.0.0.1/db', { create: true }).catch(
      (e) => e,
    );
    expect(error).toMatchObject({
      code: 'invalid-argument',
      message: expect.not.stringContaining('secret'),
    });
  });

  it.each([
    ['audio', 'store-damaged', (path: string) => copyFileSync(demoPath('clips/awb'), path)],
    ['a short note', 'store-damaged', (path: string) => writeFileSync(path, 'x')],
    [
      'another program’s database',
      'store-damaged',
      (path: string) => void new Database(path).exec('create table notes (text)'),
    ],
    [
      'a newer store',
      'newer-format',
      (path: string) => {
        copyFileSync(sampleStore(), path);
        new Database(path).exec('update whospoke_store set format = 2');
      },
    ],
  ])('is left untouched when it is %s', async (_, code, make) => {
    const path = freshPath();
    make(path);
    const before = readFileSync(path);
    await expect(openStore(path, { create: true })).rejects.toMatchObject({ code });
    expect(readFileSync(path).equals(before)).toBe(true);
    expect(readdirSync(dirname(path))).toHaveLength(1);
  });

  it('identifies when it is read-only, though its models are stale', async () => {
    const path = sampleStore();
    // Permissions do not bind root. A write version above 2 makes SQLite itself refuse to write.
    const bytes = readFileSync(path).fill(3, 18, 19);
    writeFileSync(path, bytes);
    expect(await best(path)).toBe('slt');
    await expect((await openStore(path)).remove('awb')).rejects.toMatchObject({
      code: 'store-read-only',
    });
    expect(readFileSync(path).equals(bytes)).toBe(true);
  });

  it('rebuilds a model that cannot be read', async () => {
    const path = sampleStore();
    await best(path);
    new Database(path).exec(`update whospoke_models set data = x'9f'`);
    expect(await best(path)).toBe('slt');
  });

  it('gives a result or a typed error when its tables are damaged', async () => {
    const bytes = readFileSync(sampleStore());
    const { method } = await watchedMethod(1);
    const damage = fc.record({
      page: fc.nat(7),
      at: fc.oneof(fc.nat(120), fc.integer({ min: 3900, max: 4095 })),
      // libsql itself aborts the process on stored text that is not UTF-8.
      value: fc.nat(127),
    });
    await fc.assert(
      fc.asyncProperty(damage, async ({ page, at, value }) => {
        const path = freshPath();
        writeFileSync(path, bytes.with(4096 * page + at, value));
        await openStore(path)
          .then((store) =>
            new Recognizer({ store, method }).candidates().finally(() => store.close()),
          )
          .then(
            ({ names }) => expect(names.length).toBeGreaterThan(0),
            (error) => expect(error).toBeInstanceOf(WhospokeError),
          );
      }),
      { seed: 5, numRuns: 100 },
    );
  });
});

describe('erasure', () => {
  it('leaves none of a person’s name, labels, speech or models in any file', async () => {
    const path = freshPath();
    const recognizer = await openRecognizer({ db: path, create: true });
    for (const voice of VOICES) {
      await recognizer.enroll(`name-${voice}`, await take(voice), { label: `label-${voice}` });
    }
    await new Recognizer({ store: recognizer.store, ...MARKOV }).candidates();
    const rows = new Database(path)
      .prepare(
        `select pcm as data from whospoke_recordings where label = 'label-rms' union all
        select data from whospoke_models where source = 'everyone'
          or source = (select fingerprint from whospoke_speakers where name = 'name-rms')`,
      )
      .all() as { data: ArrayBuffer }[];
    const traces = rows
      .flatMap(({ data }) =>
        Array.from({ length: 40 }, (_, i) =>
          Buffer.from(data, Math.floor((i * (data.byteLength - 200)) / 40) + 100, 64),
        ),
      )
      .filter((piece) => new Set(piece).size > 24);
    traces.push(Buffer.from('name-rms'), Buffer.from('label-rms'));
    const found = () =>
      ((file) => traces.filter((trace) => file.includes(trace)).length)(readFileSync(path));
    expect(found()).toBeGreaterThan(80);

    await recognizer.store.remove('name-rms');
    expect(found()).toBe(0);
    expect(readdirSync(dirname(path))).toEqual(['voices.db']);
  });

  it('leaves no copy of a name among hundreds, where rows have moved between pages', async () => {
    const path = freshPath();
    const store = await openStore(path, { create: true });
    const nameOf = (i: number) => `<${(i * 7919) % 1000}>${'-'.repeat((i * 31) % 150)}`;
    for (let i = 0; i < 300; i++) {
      const pcm = new Uint8Array(2 * ((i * 997) % 3000) + 2);
      const id = i.toString(16).padStart(16, '0');
      await store.add(nameOf(i), [
        { id, label: nameOf(i), pcm, exponent: 0, speechSeconds: 1, addedAt: '' },
      ]);
    }
    for (let i = 0; i < 300; i += 2) await store.remove(nameOf(i));
    const file = readFileSync(path);
    for (let i = 0; i < 300; i++) expect(file.includes(nameOf(i))).toBe(i % 2 === 1);
    expect(await store.list()).toHaveLength(150);
  });
});

describe('other processes', () => {
  const ENROL = `
    import { openRecognizer } from '@whospoke/pipeline/node';
    const [db, audio, prefix, count] = process.argv.slice(1);
    const recognizer = await openRecognizer({ db, create: true, method: 'markov' });
    try {
      for (let i = 0; i < count; i++) console.log((await recognizer.enroll(prefix + i, audio)).speaker);
    } catch (error) {
      console.error(error.name, error.message);
    }`;
  const wav = freshPath('awb.wav');
  beforeAll(async () => writeFileSync(wav, encodeWav(part(await take('awb'), 0, 8).samples)));

  function enrolling(db: string, prefix: string, count: number, limit = 'unlimited') {
    const node = [
      process.execPath,
      '--input-type=module',
      '-e',
      ENROL,
      db,
      wav,
      prefix,
      String(count),
    ];
    const child = spawn('sh', ['-c', `ulimit -f ${limit}; exec "$@"`, 'sh', ...node], {
      cwd: import.meta.dirname,
    });
    let output = '';
    child.stdout.on('data', (data) => (output += data));
    const errors = text(child.stderr);
    const ended = once(child, 'close').then(async () => ({
      reported: output.split('\n').slice(0, -1),
      errors: await errors,
    }));
    return { child, ended };
  }

  async function expectIntact(db: string, reported: string[]) {
    const store = await openStore(db);
    expect((await store.list()).map(({ speaker }) => speaker)).toEqual(
      expect.arrayContaining(reported),
    );
    await new MemoryStore().import(store.export());
  }

  it('can all create and write one store at once', async () => {
    const db = freshPath();
    const runs = await Promise.all(
      ['a', 'b', 'c'].map((prefix) => enrolling(db, prefix, 15).ended),
    );
    expect(runs.map(({ errors }) => errors)).toEqual(['', '', '']);
    expect(await (await openStore(db)).list()).toHaveLength(45);
  });

  it('lose nobody whom they reported, when they are killed', async () => {
    const db = freshPath();
    for (const delay of [0, 7, 19, 33, 52]) {
      const { child, ended } = enrolling(db, `${delay}-`, 1000);
      child.stdout.once('data', () => setTimeout(() => child.kill('SIGKILL'), delay));
      const { reported } = await ended;
      expect(reported.length).toBeGreaterThan(0);
      await expectIntact(db, reported);
    }
  });

  it('say so, and lose nobody, when the file cannot grow', async () => {
    const db = freshPath();
    const { reported, errors } = await enrolling(db, 'a', 1000, '2000').ended;
    expect(errors).toMatch(/^WhospokeError .*disk.* full/);
    expect(reported.length).toBeGreaterThan(0);
    await expectIntact(db, reported);
  });
});
