import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { program } from 'commander';
import { WORKING_RATE, encodeWav, type Timeline } from '@whospoke/pipeline';
import { runCli } from './command.js';
import { loadClips, roundTable } from './timelines/talk.js';

const PEOPLE = 10;
const WAV_HEADER_BYTES = encodeWav(new Float32Array(0)).length;

const [enrollFolder, testFolder] = program
  .description('CPU time and peak memory of the built CLI on long talks (Linux).')
  .argument('<enroll>', 'a folder of enrolment speech, with a subfolder for each person')
  .argument('<test>', `the same for clips, from which ${PEOPLE} people take turns`)
  .option('--minutes <n...>', "the talks' lengths", ['18', '180'])
  .option('--only <command...>', 'of track, live and diarize')
  .parse().args;
const options = program.opts<{ minutes: string[]; only?: string[] }>();

const clips = await loadClips(testFolder, PEOPLE);

/** Written clip by clip, under the header that a pipe gives: with its sizes left open. */
function writeTalk(path: string, minutes: number): void {
  const header = encodeWav(new Float32Array(0));
  writeFileSync(path, header.fill(0xff, 4, 8).fill(0xff, WAV_HEADER_BYTES - 4));
  for (const { start, samples } of roundTable(clips, [...clips.keys()])) {
    const left = Math.round((60 * minutes - start) * WORKING_RATE);
    if (left <= 0) return;
    appendFileSync(path, encodeWav(samples.subarray(0, left)).subarray(WAV_HEADER_BYTES));
  }
}

const folder = mkdtempSync(join(tmpdir(), 'whospoke-bench-'));
try {
  const [db, talk] = [join(folder, 'voices.db'), join(folder, 'talk.wav')];
  const commands = {
    track: ['track', talk, '--db', db],
    live: ['track', talk, '--db', db, '--live'],
    diarize: ['diarize', talk],
  };
  runCli('enroll', enrollFolder, '--db', db);
  console.log(`${cpus()[0].model}, Node ${process.version}`);
  console.log('command\tminutes\twall s\tCPU s\tCPU ms per s\tpeak MB\tvoices');
  for (const minutes of options.minutes.map(Number)) {
    writeTalk(talk, minutes);
    for (const [name, args] of Object.entries(commands)) {
      if (options.only && !options.only.includes(name)) continue;
      const { stdout, seconds, cpuSeconds, peakBytes } = runCli(...args, '--format', 'json');
      const { duration, speakers }: Timeline = JSON.parse(stdout);
      const times = [seconds, cpuSeconds, (1000 * cpuSeconds) / duration].map((n) => n.toFixed(1));
      console.log(
        [name, minutes, ...times, Math.round(peakBytes / 1e6), speakers.length].join('\t'),
      );
    }
  }
} finally {
  rmSync(folder, { recursive: true });
}
