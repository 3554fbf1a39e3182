import { existsSync, readFileSync } from 'node:fs';
import { WORKING_RATE } from '@whospoke/pipeline';
import { openStore } from '@whospoke/pipeline/node';
import fc from 'fast-check';
import { beforeAll, expect, it } from 'vitest';
import {
  demo,
  execute,
  jsonLines,
  MAIN,
  ok,
  samplesOf,
  save,
  saveWav,
  scratch,
  speakersIn,
  start,
} from './harness.js';

const SPEAKERS = 9;
const KILLS = 100;

const enroll = (db: string) => ['enroll', 'batch', '--force', '--json', '--db', db];

/** Each person's recording ids. Fails if the store is there and does not open. */
async function contentsOf(db: string) {
  if (!existsSync(scratch(db))) return {};
  const store = await openStore(scratch(db));
  const people: Record<string, string[]> = {};
  for (const { speaker } of await store.list()) {
    people[speaker] = (await store.show(speaker)).recordings.map(({ id }) => id).sort();
  }
  await store.close();
  return people;
}

let complete: Record<string, string[]>;

/** Everyone reported is there, nobody is there in part, and a second run finishes the batch. */
async function expectNothingLost(db: string, stdout: string) {
  const stored = await contentsOf(db);
  const reported = jsonLines(stdout).map(({ speaker }) => speaker);
  expect(Object.keys(stored)).toEqual(expect.arrayContaining(reported));
  expect(complete).toMatchObject(stored);
  ok(...enroll(db));
  expect(await contentsOf(db)).toEqual(complete);
}

function millisecondsOf(...args: string[]) {
  const started = performance.now();
  ok(...args);
  return performance.now() - started;
}

beforeAll(async () => {
  for (let person = 0; person < SPEAKERS; person++) {
    for (const take of [1, 2]) {
      const voice = await samplesOf(
        demo(`voices/${['awb', 'rms', 'slt'][person % 3]}/${take}.opus`),
      );
      const from = person * 4000;
      saveWav(`batch/person-${person}/${take}.wav`, voice.subarray(from, from + 5 * WORKING_RATE));
    }
  }
  ok(...enroll('complete.db'));
  complete = await contentsOf('complete.db');
  expect(Object.values(complete).flat()).toHaveLength(2 * SPEAKERS);
});

it(`loses nothing when killed at ${KILLS} random moments`, { timeout: 1_200_000 }, async () => {
  const startUp = millisecondsOf('--version');
  const work = millisecondsOf(...enroll('timed.db')) - startUp;
  const moments = fc.sample(fc.noBias(fc.integer({ min: 0, max: 999 })), {
    seed: 5,
    numRuns: 10 * KILLS,
  });
  const progressAtKill: number[] = [];
  for (const [round, moment] of moments.entries()) {
    if (progressAtKill.length === KILLS) break;
    const db = `killed-${round}.db`;
    const { child, output, closed } = start(...enroll(db), '--jobs', String(1 + (round % 2)));
    const timer = setTimeout(() => child.kill('SIGKILL'), startUp + (work * moment) / 1000);
    await closed;
    clearTimeout(timer);
    if (child.signalCode !== 'SIGKILL') continue;
    progressAtKill.push(jsonLines(output.stdout).length);
    await expectNothingLost(db, output.stdout);
  }
  expect(progressAtKill).toHaveLength(KILLS);
  // The kills fell all over the batch, and not only before it began.
  expect(new Set(progressAtKill).size).toBeGreaterThan(SPEAKERS / 2);
});

/** The kernel refuses to let any file grow past the limit, as it does on a full disk. */
const withRoomFor = (kilobytes: number, ...args: string[]) =>
  execute('bash', [
    '-c',
    `ulimit -f ${kilobytes} && exec "$@"`,
    '-',
    process.execPath,
    MAIN,
    ...args,
  ]);

it.each([0, 8, 200, 1000, 2000])('loses nothing when the disk fills at %i kB', async (room) => {
  const db = `full-${room}.db`;
  const { status, stdout, stderr } = withRoomFor(room, ...enroll(db));
  expect(status).toBe(2);
  expect(stderr.replace(/^warning: .*\n/gm, '')).toMatch(/^error: .*(full|space).*\n$/);
  await expectNothingLost(db, stdout);
});

it('keeps an earlier export when the disk fills during the next', () => {
  const file = save('voices.bin', 'earlier');
  const { status, stderr } = withRoomFor(500, 'speakers', 'export', file, '--db', 'complete.db');
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^error: .*file too large.*\n$/)]);
  expect(readFileSync(scratch(file), 'utf8')).toBe('earlier');
});

it('says that nobody was erased when the disk is full', () => {
  const before = speakersIn('complete.db');
  const { status, stderr } = withRoomFor(
    8,
    'speakers',
    'remove',
    before[0].speaker,
    '--db',
    'complete.db',
  );
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^error: Nobody was erased.*full/)]);
  expect(speakersIn('complete.db')).toEqual(before);
});
