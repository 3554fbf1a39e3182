// Rebuilds the data that lets gmm, hc-gmm and markov say "unknown". Every step is seeded.
import { Random } from '@whospoke/models';
import { program } from 'commander';
import { saveFitted } from '../training/logistic-regression.js';
import { readSpeakers, type Speaker } from '../training/speakers.js';
import { trainBackground } from './background.js';
import { fitLevel } from './fit.js';
import { CLIP_SECONDS, playRounds } from './trials.js';

const OUTPUT = new URL('../../../packages/pipeline/src/methods/paper/', import.meta.url);

const save = (name: string, data: object): Promise<void> => saveFitted(new URL(name, OUTPUT), data);

/**
 * Everyone with several recordings is held out of the background, as only they show how a voice
 * changes between sessions, and so is every third of the others.
 */
const isHeldOut = ({ recordings }: Speaker, index: number): boolean =>
  recordings > 1 || index % 3 === 0;

program.description('Run `background`, then `confidence`, then `npm run format`.');

program
  .command('background <corpus>')
  .description('train the mixture of a voice in general')
  .action(async (corpus: string) => {
    const training = (await readSpeakers(corpus)).filter((each, i) => !isHeldOut(each, i));
    await save('background.json', await trainBackground(training, new Random(0)));
  });

program
  .command('confidence <corpus>')
  .description('fit scores to probabilities, on speakers that the background has not heard')
  .action(async (corpus: string) => {
    const heldOut = (await readSpeakers(corpus)).filter(isHeldOut);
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
