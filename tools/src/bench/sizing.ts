// The figures that size a deployment, for each method: whole commands on one core (Linux).
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { joinSamples } from '@whospoke/dsp';
import { METHOD_NAMES, WORKING_RATE, encodeWav } from '@whospoke/pipeline';
import { program } from 'commander';
import { runCli } from './command.js';
import { markdown } from './speed/table.js';
import { loadClips, roundTable, type Clips } from './timelines/talk.js';

const TALK = { people: 5, turns: 100 };

const [enrollFolder, testFolder] = program
  .description('Hours of audio per core-hour, and memory. Run it under `taskset -c 0`.')
  .argument('<enroll>', 'a folder of enrolment speech, with a subfolder for each person')
  .argument('<test>', 'the same for short clips, which are also joined into a talk')
  .option('--methods <name...>', 'which to measure', [...METHOD_NAMES])
  .parse().args;
const { methods } = program.opts<{ methods: string[] }>();

const secondsOf = (clips: Clips): number =>
  [...clips.values()].flat().reduce((sum, { length }) => sum + length / WORKING_RATE, 0);

const [enrollment, clips] = [await loadClips(enrollFolder), await loadClips(testFolder)];
const table = roundTable(clips, [...clips.keys()].slice(0, TALK.people));
const talk = joinSamples(Array.from({ length: TALK.turns }, () => table.next().value.samples));

const folder = mkdtempSync(join(tmpdir(), 'whospoke-bench-'));
try {
  const talkFile = join(folder, 'talk.wav');
  writeFileSync(talkFile, encodeWav(talk));
  const work: [seconds: number, ...args: string[]][] = [
    [secondsOf(enrollment), 'enroll', enrollFolder],
    [secondsOf(clips), 'identify', testFolder],
    [talk.length / WORKING_RATE, 'track', talkFile],
    [talk.length / WORKING_RATE, 'track', talkFile, '--live'],
  ];
  const rows = methods.map((method) => {
    const store = ['--method', method, '--db', join(folder, `${method}.db`)];
    const runs = work.map(([audio, ...args]) => ({ audio, ...runCli(...args, ...store) }));
    const megabytes = Math.max(...runs.map(({ peakBytes }) => peakBytes)) / 1e6;
    return [method, ...runs.map(({ audio, cpuSeconds }) => audio / cpuSeconds), megabytes];
  });
  const header = ['Method', 'Enrol', 'Identify', 'Track', 'Live', 'Peak MB'];
  console.log(markdown({ title: 'Hours of audio per core-hour', header, rows }));
} finally {
  rmSync(folder, { recursive: true });
}
