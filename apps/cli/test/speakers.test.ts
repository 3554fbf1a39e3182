import { existsSync, readFileSync, statSync } from 'node:fs';
import { beforeAll, expect, it } from 'vitest';
import { clip, demo, identify, ok, refused, run, save, scratch, speakersIn } from './harness.js';

beforeAll(() => void ok('enroll', demo('voices')));

function storeCopy(db: string) {
  ok('speakers', 'export', 'voices.bin');
  ok('speakers', 'import', 'voices.bin', '--db', db);
  return ['--db', db];
}

it('lists people, and the recordings of one', () => {
  expect(ok('speakers', 'list')).toMatch(
    /^Speaker +Recordings +Speech\nawb +2 +[\d.]+ s.*\nrms .*\nslt .*\n$/,
  );
  expect(ok('speakers', 'show', 'rms')).toMatch(/^rms: [^]*1\.opus/);
});

it('keeps every score through export and import', () => {
  expect(identify(clip('slt'), ...storeCopy('imported.db'))).toEqual(identify(clip('slt')));
});

it('says what an export holds, and keeps it private', () => {
  expect(run(['speakers', 'export', 'private.bin']).stderr).toMatch(/holds recordings/);
  expect(statSync(scratch('private.bin')).mode & 0o077).toBe(0);
});

it('does not export over the store', () => {
  expect(refused('speakers', 'export', 'whospoke.db')).toMatch(/the store/);
  expect(speakersIn('whospoke.db')).toHaveLength(3);
});

it('renames a person, to a name that --speakers can select', () => {
  const db = storeCopy('renamed.db');
  ok('speakers', 'rename', 'awb', 'Host, the', ...db);
  expect(identify(clip('awb'), '--speakers', 'Host\\, the,slt', ...db)[0].speaker).toBe(
    'Host, the',
  );
});

it('erases one recording, then the person', () => {
  const db = storeCopy('erased.db');
  const show = () => JSON.parse(ok('speakers', 'show', 'slt', '--json', ...db)).recordings;
  const [first, second] = show();
  ok('speakers', 'remove', 'slt', '--recording', first.id, ...db);
  expect(show()).toEqual([second]);
  ok('speakers', 'rename', 'slt', 'to be forgotten', ...db);
  ok('speakers', 'remove', 'to be forgotten', ...db);
  expect(identify(clip('slt'), ...db)[0].status).toBe('unknown');
  expect(readFileSync(scratch('erased.db')).includes('to be forgotten')).toBe(false);
});

it('takes the store from WHOSPOKE_DB, unless --db names one', () => {
  const env = { WHOSPOKE_DB: 'elsewhere.db' };
  expect(run(['speakers', 'list'], { env }).stderr).toMatch(/elsewhere\.db/);
  expect(run(['speakers', 'list', '--db', 'whospoke.db'], { env }).status).toBe(0);
  expect(existsSync(scratch('elsewhere.db'))).toBe(false);
});

it('refuses an import that is missing or is something else', () => {
  expect(refused('speakers', 'import', 'typo.bin', '--db', 'new.db')).toMatch(/typo\.bin/);
  expect(existsSync(scratch('new.db'))).toBe(false);
  expect(refused('speakers', 'import', save('notes.txt', 'hello'))).toMatch(/export/);
});

it('merges two people', () => {
  const db = storeCopy('merged.db');
  ok('speakers', 'merge', 'slt', 'awb', ...db);
  expect(speakersIn('merged.db')).toMatchObject([{ speaker: 'awb', recordings: 4 }, {}]);
});

it('names a damaged recording, keeps the earlier export, and rescues the rest', () => {
  const db = storeCopy('flipped.db');
  ok('speakers', 'check', ...db);
  const [bytes, backup] = [
    readFileSync(scratch('flipped.db')),
    readFileSync(scratch('voices.bin')),
  ];
  bytes[bytes.indexOf(backup.subarray(100_000, 100_032))] ^= 1;
  save('flipped.db', bytes);

  const named = /Recording \w+ \(\d\.opus\) of "awb" is damaged/;
  expect(run(['speakers', 'check', ...db])).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(named),
  });
  expect(refused('speakers', 'export', 'voices.bin', ...db)).toMatch(named);
  expect(readFileSync(scratch('voices.bin')).equals(backup)).toBe(true);
  ok('speakers', 'export', 'rescued.bin', '--skip-damaged', ...db);
  ok('speakers', 'import', 'rescued.bin', '--db', 'rescued.db');
  expect(speakersIn('rescued.db').map(({ recordings }) => recordings)).toEqual([1, 2, 2]);
});
