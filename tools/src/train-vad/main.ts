import { writeFile } from 'node:fs/promises';
import { Random } from '@whospoke/models';
import { describeError } from '@whospoke/pipeline';
import { program } from 'commander';
import { readPowers } from '../train-background/corpus.js';
import { readSounds } from '../training/speakers.js';
import { makeExamples } from './examples.js';
import { trainNetwork } from './network.js';

interface Options {
  readonly sounds: string;
  readonly output: string;
  readonly seed: number;
}

async function run(corpus: string, { sounds, output, seed }: Options): Promise<void> {
  const random = new Random(seed);
  const recorded = await readSounds(sounds);
  const examples = await makeExamples(await readPowers(corpus), recorded, random);
  const layers = trainNetwork(examples, random).map(({ data, ...shape }) => ({
    ...shape,
    data: Array.from(data, (weight) => Number(weight.toPrecision(4))),
  }));
  await writeFile(output, `${JSON.stringify(layers)}\n`);
}

await program
  .name('train-vad')
  .description('Trains the network of the embedded voice activity detector.')
  .argument('<corpus>', 'a folder per speaker, or any list that `whospoke enroll` reads')
  .requiredOption('--sounds <folder>', 'recordings of noise and music, without speech')
  .requiredOption('--output <file>', "where to write; the shipped file is ubm's vad.json")
  .option('--seed <number>', 'for everything that is random', Number, 1)
  .action(run)
  .parseAsync()
  .catch((error: unknown) => program.error(describeError(error).message));
