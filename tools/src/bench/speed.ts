import { mkdtemp, rm } from 'node:fs/promises';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { collectGarbageLessOften } from '@whospoke/pipeline/node';
import { Option, program } from 'commander';
import { measureBatches } from './speed/batches.js';
import { measureCrowd } from './speed/crowd.js';
import { measureDecoding } from './speed/decoding.js';
import { measureInterfaces } from './speed/interfaces.js';
import { prepareMaterial, type Peers } from './speed/material.js';
import { measureMfcc } from './speed/mfcc.js';
import { markdown } from './speed/table.js';
import { measureTrainers } from './speed/trainers.js';

const PARTS = {
  batches: measureBatches,
  crowd: measureCrowd,
  interfaces: measureInterfaces,
  decoding: measureDecoding,
  mfcc: measureMfcc,
  trainers: measureTrainers,
};
type Part = keyof typeof PARTS;

const [enrollFolder, testFolder] = program
  .description('Times every feature of the built product, and prints Markdown (Linux, ffmpeg).')
  .argument('<enroll>', 'about 30 s of WAV from each of 20 or more people, a subfolder for each')
  .argument('<test>', 'a folder of short WAV clips of those people')
  .addOption(
    new Option('--parts <name...>', 'what to measure')
      .choices(Object.keys(PARTS))
      .default(Object.keys(PARTS)),
  )
  .option('--peer <command>', "another system that takes whospoke's enroll and identify arguments")
  .option('--python <path>', 'a Python that has librosa')
  .parse().args;
const { parts, ...peers } = program.opts<Peers & { parts: Part[] }>();

// As the CLI and the server do, so that the library is held against them on equal terms.
collectGarbageLessOften();

const scratch = await mkdtemp(join(tmpdir(), 'whospoke-bench-'));
try {
  const material = await prepareMaterial({ enrollFolder, testFolder, scratch, ...peers });
  console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}.`);
  for (const part of parts) {
    for (const table of await PARTS[part](material)) console.log(`\n${markdown(table)}`);
  }
} finally {
  await rm(scratch, { recursive: true });
}
