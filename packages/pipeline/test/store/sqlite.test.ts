import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  copyFileSync,
  existsSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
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
import { fromBytes } from '../../src/core/cbor.js';
import { episode } from './archive-suite.js';
import { MARKOV, describeStore, exported, names } from './suite.js';
import { describeVersion1 } from './version-1.js';

const freshPath = scratch();

describeStore('SQLite', async () => {
  const path = freshPath();
  return () => openStore(path, { create: true });
});

function sampleStore(statement = '') {
  const path = freshPath();
  copyFileSync(new URL('samples/version-1.db', import.meta.url), path);
  new Database(path).exec(statement);
  return path;
}

describeVersion1('SQLite', async (statement) => sampleStore(statement));

const best = async (db: string) => {
  const recognizer = await openRecognizer({ db });
  return (await recognizer.identify(await clip('slt')).finally(() => recognizer.store.close()))
    .scores[0].speaker;
};

describe('the file', () => {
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
        new Database(path).exec('update whospoke_store set format = 3');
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
      value: fc.nat(255),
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

describe('damage', () => {
  function withFlippedSpeech() {
    const path = sampleStore();
    const bytes = readFileSync(path);
    const query = 'select pcm from whospoke_recordings where speaker_id = 1';
    const [{ pcm }] = new Database(path).prepare(query).all() as { pcm: ArrayBuffer }[];
    bytes[bytes.indexOf(Buffer.from(pcm, 50_000, 32))] ^= 1;
    writeFileSync(path, bytes);
    return path;
  }
  const notUtf8 = `cast(x'61ff' as text)`;

  it.each([
    ['speech', withFlippedSpeech, /^Recording [0-9a-f]{16} \(1.opus\) of "awb" is damaged/],
    [
      'a label',
      () => sampleStore(`update whospoke_recordings set label = ${notUtf8} where speaker_id = 1`),
      /^Recording [0-9a-f]{16} of "awb"/,
    ],
    [
      'a date',
      () => sampleStore(`update whospoke_recordings set added_at = '2x' where speaker_id = 1`),
      /of "awb"/,
    ],
    [
      'a name',
      () => sampleStore(`update whospoke_speakers set name = ${notUtf8} where id = 1`),
      /name of one person/,
    ],
    [
      'a lost row',
      () => sampleStore('delete from whospoke_recordings where speaker_id = 1'),
      /recordings of "awb"/,
    ],
  ])('to %s is named, stops an export, and spares the others', async (_, make, message) => {
    const store = await openStore(make());
    expect(await store.check()).toMatchObject([{ message: expect.stringMatching(message) }]);
    await expect(store.export().next()).rejects.toMatchObject({ code: 'store-damaged' });
    const rescued = new MemoryStore();
    await rescued.import(store.export({ onDamage() {} }));
    expect(await names(rescued)).toEqual(['slt']);
  });

  it('to a name is found by its index, even where it leaves valid text', async () => {
    const path = sampleStore();
    const bytes = readFileSync(path);
    writeFileSync(path, bytes.fill('x', bytes.indexOf('awb'), bytes.indexOf('awb') + 1));
    expect(await (await openStore(path)).check()).toMatchObject([
      { message: expect.stringContaining('index') },
    ]);
  });

  it('is not found in a sound store', async () => {
    expect(await (await openStore(sampleStore())).check()).toEqual([]);
  });

  it.each([
    'speakers set name',
    'speakers set fingerprint',
    'recordings set id',
    'store set format',
  ])('that leaves invalid UTF-8 in %s is store-damaged', async (target) => {
    const path = sampleStore(`update whospoke_${target} = ${notUtf8} where rowid = 1`);
    await expect(best(path)).rejects.toMatchObject({ code: 'store-damaged' });
  });
});

describe('a file that is replaced', () => {
  const renamed = (name: string) =>
    sampleStore(`update whospoke_speakers set name = '${name}' where name = 'slt'`);

  it.each([
    ['mv', renameSync],
    ['cp', copyFileSync],
  ])('by %s is followed, though every count in it is the same', async (_, replace) => {
    const { method } = await watchedMethod(1);
    for (const isMigrated of [false, true]) {
      const [path, backup] = [renamed('old'), renamed('new')];
      for (const db of isMigrated ? [path, backup] : []) {
        await (await openStore(db)).rename('awb', 'abe');
      }
      const recognizer = new Recognizer({ store: await openStore(path), method });
      await new Recognizer({ store: await openStore(backup), method }).candidates();
      expect((await recognizer.candidates()).names).toContain('old');
      replace(backup, path);
      expect((await recognizer.candidates()).names).toContain('new');
      await recognizer.store.rename('new', 'newer');
      expect(await names(await openStore(path))).toContain('newer');
    }
  });

  it.each([
    ['deleted', (path: string) => rmSync(path)],
    ['emptied', (path: string) => writeFileSync(path, '')],
  ])('is unavailable while it is %s, and is not made again', async (_, lose) => {
    const path = sampleStore();
    const store = await openStore(path, { create: true });
    const bytes = await exported(store);
    lose(path);
    for (const call of [() => store.revision(), () => store.list(), () => store.import(bytes)]) {
      await expect(call()).rejects.toMatchObject({ code: 'store-unavailable' });
    }
    copyFileSync(renamed('new'), path);
    expect(await names(store)).toEqual(['awb', 'new']);
  });

  it('in the middle of a write is left whole, and the write fails', async () => {
    const [path, backup] = [sampleStore(), renamed('new')];
    const [store, other] = [await openStore(path), await openStore(path)];
    const [bytes, expected] = [await exported(store), readFileSync(backup)];
    await store.remove('awb');
    let seen;
    async function* swapping() {
      yield bytes.subarray(0, -4);
      renameSync(backup, path);
      seen = names(other);
      yield bytes.subarray(-4);
    }
    await expect(store.import(swapping())).rejects.toMatchObject({ code: 'store-unavailable' });
    expect(await seen).toEqual(['awb', 'new']);
    expect(readFileSync(path).equals(expected)).toBe(true);
  });

  it('is not ruined by the write-ahead log of the file before', async () => {
    const path = sampleStore();
    const tool = new Database(path);
    tool.exec(`pragma journal_mode = wal; delete from whospoke_recordings`);
    const backup = renamed('new');
    const expected = readFileSync(backup);
    renameSync(backup, path);
    await expect(openStore(path)).rejects.toThrow(/-wal is there/);
    rmSync(`${path}-wal`);
    expect(await names(await openStore(path))).toEqual(['awb', 'new']);
    expect(readFileSync(path).equals(expected)).toBe(true);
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

  it('leaves nothing of a person in saved conversations, and nothing of a conversation', async () => {
    const path = freshPath();
    const { conversations, voices, store } = await openRecognizer({ db: path, create: true });
    const [first, second] = [await episode(['awb', 1], ['slt', 1]), await episode(['awb', 2])];
    const { id } = await conversations.add(first, { title: 'secret title' });
    await conversations.analyze(id);
    await conversations.setTranscript(id, { name: 'a.srt', text: 'secret words' });
    await conversations.scan(second);
    await voices.name('voice-1', 'secret name');
    const parts = await store.read((tables) => tables.parts.select());
    const embeddings = parts
      .filter(({ kind }) => kind.startsWith('embeddings'))
      .flatMap(({ data }) => fromBytes(data) as { cluster: number; values: Int8Array }[]);
    /** Pieces, since a value is spread over pages. */
    const piecesIn = (values: ArrayLike<number>) =>
      [100, 1300, 2500].map((at) => Buffer.from(Uint8Array.from(values).subarray(at, at + 48)));
    const found = (traces: (Buffer | string)[]) =>
      ((file) => traces.filter((trace) => file.includes(trace)).length)(readFileSync(path));
    const [ofAwb, ofSlt] = [0, 1].map((cluster) =>
      embeddings
        .filter((each) => each.cluster === cluster)
        .flatMap(({ values }) => piecesIn(values)),
    );
    const ofConversation = [
      ...ofSlt,
      ...piecesIn(first.subarray(700_000)),
      'secret title',
      'secret words',
    ];
    expect(found(ofAwb)).toBeGreaterThan(4);

    await store.remove('secret name');
    expect(found([...ofAwb, 'secret name'])).toBe(0);
    expect(found(ofConversation)).toBeGreaterThan(6);
    await conversations.remove(id);
    expect(found(ofConversation)).toBe(0);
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
      for (let i = 0; i < count; i++) console.log((await recognizer.enroll(prefix + i, audio, { force: true })).speaker);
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

  it('migrate a store once between them, and leave it whole when killed at it', async () => {
    const RENAME = `
      import { openStore } from '@whospoke/pipeline/node';
      const [db, name] = process.argv.slice(1);
      const store = await openStore(db);
      if (name === 'kill') await store.write(async () => process.kill(process.pid, 'SIGKILL'));
      await store.rename(name, name + '2');`;
    const db = sampleStore();
    const run = (name: string) =>
      once(
        spawn(process.execPath, ['--input-type=module', '-e', RENAME, db, name], {
          cwd: import.meta.dirname,
        }),
        'close',
      );
    expect(await run('kill')).toEqual([null, 'SIGKILL']);
    await expectIntact(db, ['awb', 'slt']);
    expect(await Promise.all([run('awb'), run('slt')])).toEqual([
      [0, null],
      [0, null],
    ]);
    await expectIntact(db, ['awb2', 'slt2']);
  });

  it('say so, and lose nobody, when the file cannot grow', async () => {
    const db = freshPath();
    const { reported, errors } = await enrolling(db, 'a', 1000, '2000').ended;
    expect(errors).toMatch(/^WhospokeError .*disk.* full/);
    expect(reported.length).toBeGreaterThan(0);
    await expectIntact(db, reported);
  });
});
