import { writeFile } from 'node:fs/promises';
import { describeError } from '@whospoke/pipeline';
import { program } from 'commander';
import { readPowers } from './corpus.js';
import { trainBackground } from './train.js';

/** With fewer, a fold has too few strangers to calibrate on. */
const LEAST_SPEAKERS = 30;

interface Options {
  readonly output: string;
  readonly seed: number;
}

async function run(corpus: string, { output, seed }: Options): Promise<void> {
  const speakers = await readPowers(corpus);
  if (speakers.length < LEAST_SPEAKERS) {
    program.error(`Training needs ${LEAST_SPEAKERS} speakers or more, not ${speakers.length}.`);
  }
  await writeFile(output, await trainBackground(speakers, seed));
}

await program
  .name('train-background')
  .description('Trains a background model for the ubm method.')
  .argument('<corpus>', 'a folder per speaker, or any list that `whospoke enroll` reads')
  .requiredOption('--output <file>', 'where to write')
  .option('--seed <number>', 'for everything that is random', Number, 1)
  .action(run)
  .parseAsync()
  .catch((error: unknown) => program.error(describeError(error).message));
