import { createHash } from 'node:crypto';
import { Random } from '@whospoke/models';
import type { Band } from '@whospoke/pipeline';
import { encodeBackground, type Calibrations, type Population } from '@whospoke/pipeline/training';
import { operatingPoints } from '../training/cosine-calibration.js';
import type { Speaker } from './corpus.js';
import { hearVoices, populationTrainer } from './population.js';
import { calibrate, examine, type Examination } from './trials.js';

const FOLDS = 3;

/** The bytes of a background model. The same input and seed give the same bytes. */
export async function trainBackground(
  speakers: readonly Speaker[],
  seed: number,
): Promise<Uint8Array> {
  const wide = await trainBand(speakers, 'wide', new Random(seed));
  const narrow = await trainBand(speakers, 'narrow', new Random(seed));
  const content = {
    populations: { wide: wide.population, narrow: narrow.population },
    calibrations: { wide: wide.calibration, narrow: narrow.calibration },
  };
  const hash = createHash('sha256').update(encodeBackground({ id: '', ...content }));
  return encodeBackground({ id: hash.digest('hex').slice(0, 16), ...content });
}

/**
 * Calibrates on each fold with a population trained on the others. A fold is a run of neighbouring
 * names, so a corpus of several sources has a whole source held out, as a new domain would be.
 */
async function trainBand(
  speakers: readonly Speaker[],
  band: Band,
  random: Random,
): Promise<{ population: Population; calibration: Calibrations }> {
  console.error(`Training the ${band} band`);
  const train = await populationTrainer(hearVoices(speakers, band, random), band, random);
  const population = await train(() => true);

  const foldOf = (speaker: number): number => Math.floor((FOLDS * speaker) / speakers.length);
  const examinations: Examination[] = [];
  for (let fold = 0; fold < FOLDS; fold++) {
    console.error(`Calibrating it on fold ${fold + 1} of ${FOLDS}`);
    const heldOut = speakers.filter((_speaker, index) => foldOf(index) === fold);
    const others = await train((index) => foldOf(index) !== fold);
    examinations.push(...examine(heldOut, others, band, random));
  }
  const calibration = calibrate(examinations);
  console.log(`${band} band, held out: % of strangers named / % of enrolled people missed`);
  console.table(
    operatingPoints(
      examinations.flatMap(({ tests }) => tests),
      calibration.clip,
    ),
  );
  return { population, calibration };
}
