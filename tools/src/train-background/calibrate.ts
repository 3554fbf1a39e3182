import { confidences, llrOf, type Calibrations } from '@whospoke/pipeline/training';
import { fitLogRatio, type Example } from '../logistic-regression.js';
import { framesIn } from './corpus.js';
import { inputsOf, type Examination, type Question } from './trials.js';

/** Strangers' trials to take from each question, so that large rosters do not drown small ones. */
const STRANGERS_PER_QUESTION = 3;
const REPORTED_CONFIDENCES = [0.5, 0.7, 0.8, 0.9, 0.99];

export function calibrate(examinations: readonly Examination[]): Calibrations {
  const examples = examinations.flatMap(({ questions }) => questions).flatMap(examplesOf);
  const { bias, weights } = fitLogRatio(examinations.flatMap(({ glimpses }) => glimpses));
  const frames = framesIn(0.1);
  const glimpse = { bias: bias / frames, weights: weights.map((weight) => weight / frames) };
  return { clip: fitLogRatio(examples), glimpse };
}

function examplesOf({ trials, truth }: Question): Example[] {
  const inputs = inputsOf(trials);
  if (truth >= 0) return [{ inputs: inputs[truth], isTarget: true }];
  return Array.from({ length: STRANGERS_PER_QUESTION }, (_, i) => ({
    inputs: inputs[i % inputs.length],
    isTarget: false,
  }));
}

/** Per roster size and least confidence: "strangers named / enrolled people missed", in percent. */
export function operatingPoints(
  questions: readonly Question[],
  { clip }: Calibrations,
): Record<string, Record<string, string>> {
  const answers = questions.map(({ trials, truth }) => {
    const ratios = Float32Array.from(inputsOf(trials), (inputs) => llrOf(clip, inputs));
    const scores = trials.map(({ score }) => score);
    const best = scores.indexOf(Math.max(...scores));
    return { size: trials.length, truth, best, confidence: confidences(ratios)[best] };
  });
  const percent = <Item>(items: Item[], isFault: (item: Item) => boolean): string =>
    ((100 * items.filter(isFault).length) / items.length).toFixed(1);
  const table: Record<string, Record<string, string>> = {};
  for (const size of new Set(answers.map((answer) => answer.size))) {
    const strangers = answers.filter((answer) => answer.size === size && answer.truth < 0);
    const enrolled = answers.filter((answer) => answer.size === size && answer.truth >= 0);
    table[`${size} enrolled`] = {};
    for (const least of REPORTED_CONFIDENCES) {
      const named = percent(strangers, ({ confidence }) => confidence >= least);
      const missed = percent(
        enrolled,
        ({ confidence, best, truth }) => confidence < least || best !== truth,
      );
      table[`${size} enrolled`][least] = `${named} / ${missed}`;
    }
  }
  return table;
}
