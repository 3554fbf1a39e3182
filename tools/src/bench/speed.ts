import { mkdtemp, rm } from 'node:fs/promises';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { collectGarbageLessOften, openRecognizer } from '@whospoke/pipeline/node';
import { Option, program } from 'commander';
import { measureBatches } from './speed/batches.js';
import { measureCrowd } from './speed/crowd.js';
import { measureDecoding } from './speed/decoding.js';
import { measureInterfaces } from './speed/interfaces.js';
import { prepareMaterial, type BenchOptions } from './speed/material.js';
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
  .option('--peer-name <name>', 'what the tables call it (default: the last word of its command)')
  .option('--crowd <n>', 'how many people the larger store of `crowd` has', Number, 10_000)
  .option('--python <path>', 'a Python that has librosa')
  .parse().args;
const { parts, ...options } = program.opts<BenchOptions & { parts: Part[] }>();

// As the CLI and the server do, so that the library is held against them on equal terms.
collectGarbageLessOften();

/** `WHOSPOKE_MODELS` decides it, for this process and for those that it starts. */
async function defaultMethodName(): Promise<string> {
  const recognizer = await openRecognizer();
  const { name } = await recognizer.method();
  await recognizer.close();
  return name;
}

const scratch = await mkdtemp(join(tmpdir(), 'whospoke-bench-'));
try {
  const material = await prepareMaterial({ enrollFolder, testFolder, scratch, ...options });
  console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}.`);
  console.log(`The method is \`${await defaultMethodName()}\`, unless a table names another.`);
  for (const part of parts) {
    for (const table of await PARTS[part](material)) console.log(`\n${markdown(table)}`);
  }
} finally {
  await rm(scratch, { recursive: true });
}
