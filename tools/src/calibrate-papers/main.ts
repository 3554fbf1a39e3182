// Rebuilds the data that lets gmm, hc-gmm and markov say "unknown". Every step is seeded.
import { writeFile } from 'node:fs/promises';
import { Random } from '@whospoke/models';
import { program } from 'commander';
import { trainBackground } from './background.js';
import { fitLevel } from './fit.js';
import { readSpeakers } from './speakers.js';
import { CLIP_SECONDS, playRounds } from './trials.js';

const OUTPUT = new URL('../../../packages/pipeline/src/methods/paper/', import.meta.url);
const SIGNIFICANT_DIGITS = 5;

function save(name: string, data: object): Promise<void> {
  const shorten = (_key: string, value: unknown): unknown =>
    typeof value === 'number' ? Number(value.toPrecision(SIGNIFICANT_DIGITS)) : value;
  return writeFile(new URL(name, OUTPUT), JSON.stringify(data, shorten));
}

program.description('Run `background`, then `confidence`, then `npm run format`.');

program
  .command('background <corpus>')
  .description('train the mixture of a voice in general')
  .action(async (corpus: string) => {
    const { training } = await readSpeakers(corpus);
    await save('background.json', await trainBackground(training, new Random(0)));
  });

program
  .command('confidence <corpus>')
  .description('fit scores to probabilities, on speakers that the background has not heard')
  .action(async (corpus: string) => {
    const { heldOut } = await readSpeakers(corpus);
    const clips = await playRounds(heldOut, new Random(0));
    const levels = CLIP_SECONDS.map((seconds) =>
      fitLevel(
        seconds,
        clips.filter(([trial]) => trial.seconds === seconds),
      ),
    );
    await save('calibration.json', levels);
  });

await program.parseAsync();
