import { statSync } from 'node:fs';
import { join } from 'node:path';
import { loadAudio } from '@whospoke/dsp';
import { audioFile } from '@whospoke/dsp/node';
import { CLI, run, type Run } from '../command.js';
import { secondsOf, type Material } from './material.js';
import { median } from './stopwatch.js';
import type { Table } from './table.js';

const COLD_RUNS = 5;
/** The large batch holds the test clips this many times over. */
const COPIES = 5;

function measureSystem(command: readonly string[], db: string, material: Material): number[] {
  const identify = (path: string): Run =>
    run([...command, 'identify', path, '--db', db, '--json', '--top', '1000']);
  return [
    run([...command, 'enroll', material.enrollFolder, '--db', db]).cpuSeconds,
    identify(material.testFolder).cpuSeconds,
    median(Array.from({ length: COLD_RUNS }, () => identify(material.testFiles[0]).seconds)),
  ];
}

/** Whole processes: against another system, on one core and on two, and as rates for sizing. */
export async function measureBatches(material: Material): Promise<Table[]> {
  const { peer, scratch, voices, testFiles } = material;
  const { peerName = peer?.split(' ').at(-1) } = material;
  const db = join(scratch, 'batches.db');
  const ours = measureSystem(CLI, db, material);
  const theirs = peer ? measureSystem(peer.split(' '), join(scratch, 'peer.db'), material) : [];
  const labels = [
    `Enrol ${voices.length} people, CPU s`,
    `Identify ${testFiles.length} clips, CPU s`,
    'Identify one clip from cold, wall s',
  ];

  let seconds = 0;
  for (const [index, file] of testFiles.entries()) {
    const samples = await loadAudio(audioFile(file));
    for (let copy = 0; copy < COPIES; copy++) material.save(`batch/${copy}/${index}`, samples);
    seconds += COPIES * secondsOf(samples);
  }
  const [one, two] = ['0', '0,1'].map((cores) =>
    run(['taskset', '-c', cores, ...CLI, 'identify', join(scratch, 'batch'), '--db', db, '--json']),
  );
  const enrolledSeconds = voices.reduce((sum, voice) => sum + secondsOf(voice), 0);

  return [
    {
      title: peerName ? `Against ${peerName}` : 'Whole commands',
      header: ['Whole process', 'whospoke', ...(peerName ? [peerName, 'Ratio'] : [])],
      rows: ours.map((own, row) => [
        labels[row],
        own,
        ...(peer ? [theirs[row], own / theirs[row]] : []),
      ]),
    },
    {
      title: 'Cores',
      header: ['Wall s', 'One core', 'Two cores', 'Ratio'],
      rows: [
        [
          `Identify ${COPIES * testFiles.length} clips`,
          one.seconds,
          two.seconds,
          two.seconds / one.seconds,
        ],
      ],
    },
    {
      title: 'Rates and disk',
      header: ['Start-up included', 'Measured'],
      rows: [
        ['Identify, audio hours per core-hour', seconds / two.cpuSeconds],
        ['Enrol, audio hours per core-hour', enrolledSeconds / ours[0]],
        ['Audio enrolled per speaker, s', enrolledSeconds / voices.length],
        ['SQLite file per speaker, kB', statSync(db).size / voices.length / 1000],
      ],
    },
  ];
}
