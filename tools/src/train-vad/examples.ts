// What the VAD learns from: speech and other sounds, through the same random channels.
import { WORKING_RATE, joinFrames, loadAudio } from '@whospoke/dsp';
import { sliceRows, zeros, type Matrix, type Random } from '@whospoke/models';
import { FRAMES_PER_STEP, bandFeatures, vadInputs } from '@whospoke/pipeline/training';
import { chain, between } from '../channels/channel.js';
import {
  hiss,
  microphone,
  muffled,
  noise,
  ripple,
  room,
  starved,
  telephone,
  unchanged,
} from '../channels/band-powers.js';
import { piecesOf, powersOf, type Speaker } from '../train-background/corpus.js';
import { filtered, fromDecibels, meanPower, mixed, perBand } from '../channels/spectra.js';
import type { Example } from './network.js';
import { randomBursts, randomBuzz, randomDrone, randomKnocks, randomTune } from './sounds.js';

const CHANNELS = [
  ...[unchanged, unchanged, microphone, muffled, starved, hiss, noise, room, telephone],
  ...[chain(room, microphone), chain(room, noise), chain(noise, telephone), chain(room, room)],
];
/** Per class. */
const EXAMPLES = 11_000;
/** Of the mean. Under it lie the breaths, clicks and pauses of speech, which could be anything. */
const LEAST_SPEECH_POWER = fromDecibels(-15);
const SYNTHETIC_SOUNDS = 250;
const SYNTHETIC_SECONDS = 3;
/** Recorded sounds are few, so each is played at all of these speeds. */
const SPEEDS = [0.5, 0.6, 0.75, 0.875, 1, 1.15, 1.35, 1.6, 2];

/** `recorded` are samples of anything but speech. */
export async function makeExamples(
  speakers: readonly Speaker[],
  recorded: readonly Float32Array[],
  random: Random,
): Promise<Example[]> {
  const pick = <Item>(items: readonly Item[]): Item => items[random.below(items.length)];
  const synthesize = (make: typeof randomTune): Matrix[] =>
    Array.from({ length: SYNTHETIC_SOUNDS }, () => powersOf(make(SYNTHETIC_SECONDS, random)));
  const played: Matrix[] = [];
  for (const samples of recorded) {
    for (const speed of SPEEDS) {
      const sampleRate = Math.round(speed * WORKING_RATE);
      played.push(...piecesOf(powersOf(await loadAudio({ samples, sampleRate }))));
    }
  }
  const kinds = [randomTune, randomTune, randomBursts, randomBuzz, randomKnocks].map(synthesize);
  if (played.length > 0) kinds.push(played, played, played);
  const drones = synthesize(randomDrone);
  const speech = speakers.map((recordings) => recordings.flatMap(piecesOf));

  const sound = (): Matrix =>
    filtered(shifted(pick(pick(kinds)), random.below(9) - 4), ripple(random, 4));
  const example = (isSpeech: boolean): Example => {
    const main = isSpeech ? shifted(pick(pick(speech)), random.below(5) - 2) : sound();
    const mixture =
      random.uniform() < 0.3 ? accompanied(main, sound(), between(random, 4, 20), random) : main;
    const heard =
      random.uniform() < 0.2
        ? accompanied(mixture, pick(drones), between(random, -25, 5), random)
        : mixture;
    const { inputs, steps } = inputsOf(pick(CHANNELS)(random)(heard));
    const least = LEAST_SPEECH_POWER * meanPower(main);
    const labels = steps.map((frame) => {
      if (!isSpeech) return 0;
      const [own, all] = [main, mixture].map((each) =>
        meanPower(sliceRows(each, frame, frame + 1)),
      );
      return own > Math.max(least, all / 2) ? 1 : undefined;
    });
    return { inputs, labels };
  };
  return Array.from({ length: 2 * EXAMPLES }, (_, i) => example(i % 2 === 0)).filter(
    ({ inputs }) => inputs.rows > 0,
  );
}

function inputsOf(powers: Matrix): { inputs: Matrix; steps: number[] } {
  const stage = bandFeatures();
  const { features, isSpeech } = joinFrames([stage.push(powers), stage.finish()]);
  const flagged = [...isSpeech.keys()].filter((frame) => isSpeech[frame]);
  const steps = flagged.filter((_frame, i) => i % FRAMES_PER_STEP === 0);
  return { inputs: vadInputs(features, steps), steps };
}

/** Moves the spectrum up by some bands, as a smaller throat or instrument would. */
function shifted({ rows, columns, data }: Matrix, bands: number): Matrix {
  const moved = zeros(rows, columns);
  for (let row = 0; row < data.length; row += columns) {
    for (let band = 0; band < columns; band++) {
      moved.data[row + band] = data[row + Math.min(Math.max(band - bands, 0), columns - 1)];
    }
  }
  return moved;
}

function accompanied(main: Matrix, sound: Matrix, decibelsUnder: number, random: Random): Matrix {
  const gain = (fromDecibels(-decibelsUnder) * meanPower(main)) / (meanPower(sound) || 1);
  const gains = perBand(() => gain);
  return mixed(sliceRows(main, 0, sound.rows), filtered(sound, gains), random);
}
