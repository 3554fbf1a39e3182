import { Random } from '@whospoke/models';
import type { EmbeddingMethod } from '@whospoke/pipeline';
import { openRecognizer } from '@whospoke/pipeline/node';
import { program } from 'commander';
import { operatingPoints } from '../training/cosine-calibration.js';
import { saveFitted } from '../training/logistic-regression.js';
import { readSounds, readSpeakers } from '../training/speakers.js';
import { fit, testsOf } from './fit.js';
import { playRounds } from './rounds.js';

const OUTPUT = '../../../packages/pipeline/src/methods/neural/calibration.json';

async function run(corpus: string, sounds: string): Promise<void> {
  const recognizer = await openRecognizer({ method: 'neural' });
  const method = (await recognizer.method()) as EmbeddingMethod;
  const speakers = await readSpeakers(corpus);
  const rounds = await playRounds(method, speakers, await readSounds(sounds), new Random(1));
  await recognizer.close();

  const sources = new Set(rounds.map(({ source }) => source));
  for (const heldOut of sources.size > 1 ? sources : []) {
    const calibrations = fit(
      rounds.filter(({ source }) => source !== heldOut),
      new Random(1),
    );
    const tests = testsOf(
      rounds.filter(({ source }) => source === heldOut),
      new Random(1),
      () => 0,
    );
    for (const [condition, calibration] of Object.entries(calibrations)) {
      console.log(`${heldOut} held out, ${condition}: % of strangers named / % of speakers missed`);
      console.table(
        operatingPoints(
          tests.filter((test) => test.condition === condition),
          calibration,
        ),
      );
    }
  }
  await saveFitted(new URL(OUTPUT, import.meta.url), fit(rounds, new Random(1)));
}

await program
  .name('calibrate-neural')
  .description("Fits the neural method's confidence. Needs ffmpeg. Run `npm run format` after it.")
  .argument('<corpus>', 'a folder per speaker, named by source and number: ls19, so0001')
  .argument('<sounds>', 'a folder of noise and music, without speech')
  .action(run)
  .parseAsync();
