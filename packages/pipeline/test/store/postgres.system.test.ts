import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { inspect } from 'node:util';
import { openRecognizer, openStore } from '@whospoke/pipeline/node';
import { expect, it } from 'vitest';
import { clip, take } from '../recognizer/voices.js';
import { behindSwitch, dump, query, scratchDatabases } from './postgres.js';
import { describeStore, exported } from './suite.js';
import { describeVersion1 } from './version-1.js';

const freshDatabase = scratchDatabases();

describeStore('PostgreSQL', async () => {
  const url = await freshDatabase();
  return () => openStore(url, { create: true });
});

describeVersion1('PostgreSQL', async (statement = '') => {
  const url = await freshDatabase();
  const sample = gunzipSync(readFileSync(new URL('samples/version-1.sql.gz', import.meta.url)));
  await query(url, `${sample}; ${statement}`);
  return url;
});

it('keeps two stores in two schemas of one database apart', async () => {
  const url = await freshDatabase();
  await query(url, 'create schema other');
  await withVoice(url);
  const { store } = await withVoice(`${url}?options=-c%20search_path%3Dother`);
  await store.remove('slt');
  expect(await (await openStore(url)).list()).toHaveLength(1);
});

async function withVoice(db: string) {
  const recognizer = await openRecognizer({ db, create: true });
  await recognizer.enroll('slt', await take('slt'));
  return recognizer;
}

it('creates nothing by reading', async () => {
  const url = await freshDatabase();
  await expect(openStore(url)).rejects.toMatchObject({ code: 'store-not-found' });
  await expect(openStore(`${url}_missing`)).rejects.toMatchObject({ code: 'store-not-found' });
  expect(await query(url, `select from pg_tables where schemaname = 'public'`)).toEqual([]);
});

it('refuses a newer format', async () => {
  const url = await freshDatabase();
  await withVoice(url);
  await query(url, 'update whospoke_store set format = 3');
  await expect(openStore(url)).rejects.toMatchObject({ code: 'newer-format' });
});

it('keeps no row of a person who is removed', async () => {
  const url = await freshDatabase();
  await (await withVoice(url)).store.remove('slt');
  expect(await dump(url)).not.toMatch(/slt|\\x/);
  const vacuumed = `select from pg_stat_user_tables
    where relname = 'whospoke_recordings' and vacuum_count > 0`;
  await expect.poll(() => query(url, vacuumed)).toHaveLength(1);
});

it('identifies over a read-only connection, though its models are stale', async () => {
  const url = new URL(await freshDatabase());
  await withVoice(url.href);
  url.searchParams.set('options', '-c default_transaction_read_only=on');
  const recognizer = await openRecognizer({
    db: url.href,
    method: 'gmm',
    settings: { components: 8 },
  });
  expect((await recognizer.identify(await clip('slt'))).scores).toMatchObject([{ speaker: 'slt' }]);
  await expect(recognizer.store.remove('slt')).rejects.toMatchObject({ code: 'store-read-only' });
});

it('outlives the loss of its connections, idle or in a transaction', async () => {
  const { url, turn } = await behindSwitch(await freshDatabase());
  const { store } = await withVoice(url);
  const bytes = await exported(store);
  await store.remove('slt');
  async function* interrupted() {
    yield bytes.subarray(0, -4);
    turn(false);
    await expect(store.list()).rejects.toMatchObject({ code: 'store-unavailable' });
    yield bytes.subarray(-4);
  }
  await expect(store.import(interrupted())).rejects.toMatchObject({ code: 'store-unavailable' });
  turn(true);
  expect(await store.list()).toEqual([]);
  expect(await store.import(bytes)).toEqual({ speakers: 1, recordings: 1 });
});

it('never shows a password', async () => {
  const { url, turn } = await behindSwitch(await freshDatabase());
  const { host } = new URL(url);
  turn(false);
  for (const db of [
    `postgres://awb:hunter2@${host}/db`,
    `postgres://awb@${host}/db?password=hunter2`,
    `postgres://awb:x/hunter2@${host}/db`,
    `postgres://${host}#hunter2@${host}/db`,
    `postgres://${host}/hunter2@${host}/db`,
  ]) {
    const error = await openStore(db).catch((error) => error);
    expect(error.name).toBe('WhospokeError');
    expect(inspect(error)).not.toContain('hunter2');
  }
});
