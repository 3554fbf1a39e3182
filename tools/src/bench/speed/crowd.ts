import { join } from 'node:path';
import { openRecognizer } from '@whospoke/pipeline/node';
import { runCli } from '../command.js';
import type { Material } from './material.js';
import { warmMs } from './stopwatch.js';
import type { Table } from './table.js';

const FEW = 40;
const SECONDS_EACH = 10;
const CLIPS = 100;

/**
 * A store of `size` people. Those after the real ones have a real one's stored models and a token
 * recording: comparing with them costs the same, and they need no embedding.
 */
async function enrollCrowd(size: number, db: string, material: Material): Promise<void> {
  const recognizer = await openRecognizer({ db, create: true });
  const real = material.voices.slice(0, FEW);
  for (const [person, voice] of real.entries()) {
    const file = material.save(`crowd/${person}`, voice);
    await recognizer.enroll(`speaker ${person}`, file, { end: SECONDS_EACH, force: true });
  }
  await recognizer.store.write(async (tables) => {
    const people = await tables.speakers.select();
    const [recording] = await tables.recordings.select({ speakerId: people[0].id });
    const models = await tables.models.select();
    const token = { ...recording, pcm: recording.pcm.slice(0, 2), bytes: 2 };
    for (let index = people.length; index < size; index++) {
      const person = people[index % people.length];
      const [id, speaker] = [index + 1, `speaker ${index}`];
      // The fingerprint of one recording is its id.
      const fingerprint = index.toString(16).padStart(16, '0');
      await tables.speakers.put({ ...person, id, speaker, key: speaker, fingerprint });
      await tables.recordings.put({ ...token, id: fingerprint, speakerId: id });
      for (const model of models.filter(({ source }) => source === person.fingerprint)) {
        await tables.models.put({ ...model, source: fingerprint });
      }
    }
    tables.revision++;
  });
  await recognizer.close();
}

async function measureSize(size: number, material: Material): Promise<number[]> {
  const db = join(material.scratch, `crowd-${size}.db`);
  const clips = material.testFiles.slice(0, CLIPS);
  await enrollCrowd(size, db, material);
  const recognizer = await openRecognizer({ db, networkThreads: 1 });
  const identifyAll = async (): Promise<void> => {
    for (const clip of clips) await recognizer.identify(clip);
  };
  for (let round = 0; round < 3; round++) await identifyAll();
  const ms = await warmMs(identifyAll);
  await recognizer.close();
  return [
    ms / clips.length,
    runCli('identify', clips[0], '--db', db).seconds,
    runCli('identify', ...clips, '--db', db, '--jobs', '1').peakBytes / 1e6,
  ];
}

export async function measureCrowd(material: Material): Promise<Table[]> {
  const sizes = [FEW, material.crowd];
  const [few, many] = [
    await measureSize(sizes[0], material),
    await measureSize(sizes[1], material),
  ];
  const labels = [
    'A clip in a warm process, CPU ms',
    'A clip from cold, wall s',
    'Peak memory, MB',
  ];
  const kilobytesEach = (1000 * (many[2] - few[2])) / (sizes[1] - sizes[0]);
  return [
    {
      title: 'Many speakers',
      header: ['One thread', ...sizes.map((size) => `${size} speakers`), 'Ratio'],
      rows: [
        ...labels.map((label, row) => [label, few[row], many[row], many[row] / few[row]]),
        ['Memory per further speaker, kB', undefined, kilobytesEach, undefined],
      ],
    },
  ];
}
