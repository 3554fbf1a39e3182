import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { program } from 'commander';
import type { Turn } from '@whospoke/pipeline';
import {
  clipsOf,
  findRecordings,
  groupBySpeaker,
  readCorpus,
  readRttm,
} from '@whospoke/pipeline/corpus';
import {
  evaluateDiarization,
  scoreDiarization,
  type DiarizationError,
} from '@whospoke/pipeline/evaluate';
import { percent } from '@whospoke/pipeline/formats';
import { openRecognizer } from '@whospoke/pipeline/node';
import { agreedSeconds, secondsOf } from './timelines/agreement.js';

const [folder, enrollId, testId] = program
  .description('Errors of diarization and of tracking in real meetings, as shares of the speech.')
  .argument('<folder>', 'recordings, each beside an RTTM file of the same name')
  .argument('<enroll>', 'the name of the recording to enrol people from')
  .argument('<test>', 'the name of another with the same people, to track')
  .parse().args;

const reference = new Map<string, Turn[]>();
for (const file of (await readdir(folder)).filter((name) => name.endsWith('.rttm'))) {
  for (const [id, turns] of await readRttm(join(folder, file))) reference.set(id, turns);
}

function printRow(
  label: string,
  { speech, missed, falseAlarm, confusion }: DiarizationError,
  unknown = 0,
): void {
  const parts = [missed + falseAlarm + confusion + unknown, missed, falseAlarm, confusion, unknown];
  console.log([label, ...parts.map((seconds) => percent(seconds / speech))].join('\t'));
}

function overlapShare(turns: typeof reference, collar: number): string {
  const [overlap, all] = (['overlap', 'all'] as const).map(
    (regions) => scoreDiarization(turns, turns, { collar, regions }).total.speech,
  );
  return percent(overlap / all);
}

console.log('\terror\tmissed\tinvented\tmisnamed\tunknown');
for (const collar of [0.25, 0]) {
  console.log(
    `collar of ${collar} s a side, ${overlapShare(reference, collar)} of speech overlaps`,
  );
  for (const [label, options] of Object.entries({
    diarize: {},
    'diarize, told the count': { knownCount: true },
    'diarize, overlaps not scored': { regions: 'nonoverlap' } as const,
  })) {
    printRow(label, (await evaluateDiarization(reference, folder, { ...options, collar })).total);
  }
}

const recognizer = await openRecognizer({});
for (const [speaker, entries] of groupBySpeaker(
  await readCorpus(join(folder, `${enrollId}.rttm`)),
)) {
  const { speechSeconds } = await recognizer.enroll(speaker, clipsOf(entries));
  console.log(`${speaker} is enrolled on ${speechSeconds} s`);
}
const truth = reference.get(testId) ?? [];
const audio = (await findRecordings(folder, [testId])).get(testId)!;
console.log(
  `${testId}, no collar, ${overlapShare(new Map([[testId, truth]]), 0)} of speech overlaps`,
);
for (const [label, options] of Object.entries({
  track: {},
  'track --closed-set': { closedSet: true },
  'track --live': { live: true },
  'track --live --closed-set': { live: true, closedSet: true },
})) {
  const { turns } = await recognizer.track(audio, options);
  const score = (found: readonly Turn[]): DiarizationError =>
    scoreDiarization(new Map([[testId, truth]]), new Map([[testId, found]]), { collar: 0 }).total;
  // The diarization error would forgive swapped names, so agreement is counted apart.
  const all = score(turns);
  const unknown = score(turns.filter(({ speaker }) => speaker !== null)).missed - all.missed;
  const confusion = secondsOf(truth) - all.missed - unknown - agreedSeconds(truth, turns);
  printRow(label, { ...all, confusion: Math.max(0, confusion) }, unknown);
}
