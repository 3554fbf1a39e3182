import { join } from 'node:path';
import { openRecognizer, runBatch, type Job } from '@whospoke/pipeline/node';
import { runCli } from '../command.js';
import { secondsOf, type Material } from './material.js';
import { warmMs } from './stopwatch.js';
import type { Table } from './table.js';

const CROWDS = [40, 2000];
const SECONDS_EACH = 10;
const CLIPS = 100;

/** Each speaker is a different stretch of someone's audio, and so has a model of their own. */
async function enrollCrowd(size: number, db: string, material: Material): Promise<void> {
  const { voices } = material;
  const files = voices.map((voice, person) => material.save(`crowd/${person}`, voice));
  const jobs = Array.from({ length: size }, (_, index): Job => {
    const person = index % voices.length;
    const start = (index / size) * (secondsOf(voices[person]) - SECONDS_EACH);
    const clips = [{ audio: files[person], start, end: start + SECONDS_EACH }];
    return { kind: 'enroll', speaker: `speaker ${index}`, clips, options: { compare: false } };
  });
  for await (const outcome of runBatch(jobs, { db, create: true })) {
    if (!outcome.ok) throw new Error(outcome.error.message);
  }
}

async function measureSize(size: number, material: Material): Promise<number[]> {
  const db = join(material.scratch, `crowd-${size}.db`);
  const clips = material.testFiles.slice(0, CLIPS);
  await enrollCrowd(size, db, material);
  const recognizer = await openRecognizer({ db });
  const identifyAll = async (): Promise<void> => {
    for (const clip of clips) await recognizer.identify(clip);
  };
  for (let round = 0; round < 5; round++) await identifyAll();
  const ms = await warmMs(identifyAll);
  await recognizer.store.close();
  return [
    ms / clips.length,
    runCli('identify', clips[0], '--db', db).seconds,
    runCli('identify', ...clips, '--db', db, '--jobs', '1').peakBytes / 1e6,
  ];
}

export async function measureCrowd(material: Material): Promise<Table[]> {
  const [few, many] = [
    await measureSize(CROWDS[0], material),
    await measureSize(CROWDS[1], material),
  ];
  const labels = [
    'A clip in a warm process, CPU ms',
    'A clip from cold, wall s',
    'Peak memory, MB',
  ];
  const kilobytesEach = (1000 * (many[2] - few[2])) / (CROWDS[1] - CROWDS[0]);
  return [
    {
      title: 'Many speakers',
      header: ['One thread', ...CROWDS.map((size) => `${size} speakers`), 'Ratio'],
      rows: [
        ...labels.map((label, row) => [label, few[row], many[row], many[row] / few[row]]),
        ['Memory per further speaker, kB', undefined, kilobytesEach, undefined],
      ],
    },
  ];
}
