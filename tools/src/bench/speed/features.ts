import { createReadStream, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { AudioSource, Recognizer } from '@whospoke/pipeline';
import { readCorpus } from '@whospoke/pipeline/corpus';
import { evaluateCorpus } from '@whospoke/pipeline/evaluate';
import { openStore } from '@whospoke/pipeline/node';
import { CLI, run } from '../command.js';
import type { Material } from './material.js';

/** One job, as each interface asks for it. Functions give a new job each time, where it writes. */
export interface Feature {
  readonly name: string;
  readonly library: () => Promise<unknown>;
  readonly cli: () => string[];
  readonly http?: () => [path: string, body: Uint8Array];
}

export interface Subject {
  readonly db: string;
  readonly recognizer: Recognizer<AudioSource | string>;
  /** Someone who is enrolled. */
  readonly speaker: string;
}

let serial = 0;
const freshName = (): string => `new-${serial++}`;

/** The features that only read a store. `scale` multiplies the input. */
export function listening(
  { speech, save }: Material,
  scale: number,
  { db, recognizer, speaker }: Subject,
): Feature[] {
  const clip = save(`clip-${scale}`, speech(3 * scale));
  const talk = save(`talk-${scale}`, speech(120 * scale));
  const [clipBytes, talkBytes] = [clip, talk].map((path) => readFileSync(path));
  return [
    {
      name: 'Identify, 3 s',
      library: () => recognizer.identify(clip),
      cli: () => ['identify', clip, '--db', db],
      http: () => ['/v1/identify', clipBytes],
    },
    {
      name: 'Verify, 3 s',
      library: () => recognizer.verify(speaker, clip),
      cli: () => ['verify', speaker, clip, '--db', db, '--min-confidence', '0'],
      http: () => [`/v1/verify/${encodeURIComponent(speaker)}`, clipBytes],
    },
    {
      name: 'Track, 2 min',
      library: () => recognizer.track(talk),
      cli: () => ['track', talk, '--db', db],
      http: () => ['/v1/track', talkBytes],
    },
    {
      name: 'Diarize, 2 min',
      library: () => recognizer.diarize(talk),
      cli: () => ['diarize', talk, '--db', db],
      http: () => ['/v1/diarize', talkBytes],
    },
  ];
}

/** With `force`, since the same few voices are enrolled under many names. */
export function enrolling(
  { speech, save }: Material,
  scale: number,
  { db, recognizer }: Subject,
): Feature[] {
  const file = save(`enrol-${scale}`, speech(30 * scale));
  const bytes = readFileSync(file);
  return [
    {
      name: 'Enrol, 30 s',
      library: () => recognizer.enroll(freshName(), file, { force: true }),
      cli: () => ['enroll', file, '--speaker', freshName(), '--force', '--db', db],
      http: () => [`/v1/speakers/${freshName()}/recordings?force=true`, bytes],
    },
  ];
}

/** The features that take many people at once, and that HTTP does not offer. */
export function wholesale({ voices, save, scratch }: Material, scale: number): Feature[] {
  const [file] = voices
    .slice(0, 2 * scale)
    .map((voice, person) => save(`corpus-${scale}/${person}/speech`, voice));
  const corpus = dirname(dirname(file));
  const [db, archive] = [`${corpus}.db`, `${corpus}.voices`];
  const freshPath = (): string => join(scratch, freshName());
  run([...CLI, 'enroll', corpus, '--force', '--db', db]);
  run([...CLI, 'speakers', 'export', archive, '--db', db]);
  return [
    {
      name: 'Evaluate, 2 people',
      library: async () => evaluateCorpus(await readCorpus(corpus), { enrollSeconds: 15 }),
      cli: () => ['evaluate', corpus, '--enroll-seconds', '15'],
    },
    {
      name: 'Export, 2 people',
      async library(): Promise<void> {
        const store = await openStore(db);
        await writeFile(freshPath(), store.export());
        await store.close();
      },
      cli: () => ['speakers', 'export', freshPath(), '--db', db],
    },
    {
      name: 'Import, 2 people',
      async library(): Promise<void> {
        const store = await openStore(freshPath(), { create: true });
        await store.import(createReadStream(archive));
        await store.close();
      },
      cli: () => ['speakers', 'import', archive, '--db', freshPath()],
    },
  ];
}
