// The embedded voice activity detector (VAD). dsp's `SpeechDetector` flags whatever stands clear of
// the noise floor; a small network then tells speech from music, knocks, beeps and the like.
import type { FlaggedFrames } from '@whospoke/dsp';
import { PreparedMatrix, zeros, type Matrix } from '@whospoke/models';
import { BANDS, SPECTRUM } from './bands.js';
import WEIGHTS from './vad.json' with { type: 'json' };

/** Three layers. The last row of each holds its biases, for which its input ends in a 1. */
export type VadWeights = readonly Matrix[];

/** Each layer's input, and last the log odds of speech, with a row per step. */
export type VadActivations = readonly [Matrix, context: Matrix, hidden: Matrix, logOdds: Matrix];

/** Neighbouring frames say much the same, so the network takes one of this many as a step. */
export const FRAMES_PER_STEP = 4;
/** The weight of the newest step in each running mean: they span a syllable and a phrase. */
export const POOLING_RATES = [1 / 4, 1 / 24] as const;
/**
 * The log odds add up within these bounds, and a frame is speech while their sum is positive.
 * Speech is found again sooner than it is given up.
 */
const SUM = { least: -25, most: 70 };
/** The sum at the start. Recognition presumes speech, so as to lose none of a short clip. */
const FIRST_SUM = { speech: 40, noise: SUM.least };

/** What a stream's first sound is taken for, until the network has heard more of it. */
type Presumption = keyof typeof FIRST_SUM;
/** Added to each step: losing speech is worse than hearing a noise. */
const SPEECH_BIAS = 0.5;
/** The most that one step counts, either way. */
const MOST_PER_STEP = 5;

/** The roots and slopes of the bands that every codec passes: treble is no sign of speech. */
export function vadInputs({ columns, data }: Matrix, frames: readonly number[]): Matrix {
  const { end } = BANDS.narrow;
  const inputs = zeros(frames.length, 2 * end + 1);
  let to = 0;
  for (const frame of frames) {
    for (let from = frame * columns; from < (frame + 1) * columns; from += SPECTRUM.bands) {
      for (let band = 0; band < end; band++) inputs.data[to++] = data[from + band];
    }
    inputs.data[to++] = 1;
  }
  return inputs;
}

/** max(0, x) without a branch, which the processor would guess wrong half of the time. */
function rectified(x: number): number {
  return (x + Math.abs(x)) / 2;
}

/** Two layers of rectifiers. The second sees the first, and running means of it. */
export class VadNetwork {
  private readonly layers: readonly PreparedMatrix[];
  private readonly units: number;

  constructor(weights: VadWeights) {
    this.layers = weights.map((layer) => new PreparedMatrix(layer));
    this.units = weights[0].columns;
  }

  /** The running means at the start of a stream. */
  initialState(): Float32Array {
    return new Float32Array(POOLING_RATES.length * this.units);
  }

  /** Takes one or more further steps of a stream, and updates its state. */
  run(inputs: Matrix, means: Float32Array): VadActivations {
    const { units, layers } = this;
    const first = layers[0].leftMultiply(inputs).data;
    const context = zeros(inputs.rows, units + means.length + 1);
    const seen = context.data;
    for (let step = 0, to = 0; step < inputs.rows; step++) {
      const row = to;
      for (let i = 0; i < units; i++) seen[to++] = rectified(first[step * units + i]);
      for (let pool = 0, at = 0; pool < POOLING_RATES.length; pool++) {
        const rate = POOLING_RATES[pool];
        for (let i = 0; i < units; i++, at++) {
          seen[to++] = means[at] += rate * (seen[row + i] - means[at]);
        }
      }
      seen[to++] = 1;
    }
    const second = layers[1].leftMultiply(context);
    const hidden = zeros(inputs.rows, second.columns + 1);
    for (let from = 0, to = 0; to < hidden.data.length; hidden.data[to++] = 1) {
      for (let i = 0; i < second.columns; i++) hidden.data[to++] = rectified(second.data[from++]);
    }
    return [inputs, context, hidden, layers[2].leftMultiply(hidden)];
  }
}

let shipped: VadNetwork | undefined;
const shippedNetwork = (): VadNetwork =>
  (shipped ??= new VadNetwork(
    WEIGHTS.map((layer) => ({ ...layer, data: Float32Array.from(layer.data) })),
  ));

/** The network's steps overlap so much that a few seconds of them count as this many verdicts. */
const INDEPENDENT_STEPS = 3;

/** The log of the probability that a few seconds of flagged frames are speech after all. */
export function speechLogProbability(frames: Matrix): number {
  const network = shippedNetwork();
  const length = Math.ceil(frames.rows / FRAMES_PER_STEP);
  const steps = Array.from({ length }, (_, step) => step * FRAMES_PER_STEP);
  const { data } = network.run(vadInputs(frames, steps), network.initialState())[3];
  const sum = data.reduce((sum, each) => sum + clamp(each, -MOST_PER_STEP, MOST_PER_STEP), 0);
  return -Math.log1p(Math.exp((-INDEPENDENT_STEPS * sum) / length));
}

/** Starts a stream. Its function clears, in place, the flags of sounds that are not speech. */
export function startVad(presumed: Presumption): (frames: FlaggedFrames) => FlaggedFrames {
  const network = shippedNetwork();
  const state = network.initialState();
  let flagged = 0;
  let sum = FIRST_SUM[presumed];
  return (frames) => {
    const { features, isSpeech } = frames;
    const steps: number[] = [];
    for (let frame = 0; frame < isSpeech.length; frame++) {
      if (isSpeech[frame] && flagged++ % FRAMES_PER_STEP === 0) steps.push(frame);
    }
    const logOdds = steps.length > 0 ? network.run(vadInputs(features, steps), state)[3].data : [];
    for (let frame = 0, step = 0; frame < isSpeech.length; frame++) {
      if (frame === steps[step]) {
        sum += clamp(logOdds[step++] + SPEECH_BIAS, -MOST_PER_STEP, MOST_PER_STEP);
        sum = clamp(sum, SUM.least, SUM.most);
      }
      if (sum < 0) isSpeech[frame] = 0;
    }
    return frames;
  };
}

const clamp = (value: number, least: number, most: number): number =>
  Math.min(Math.max(value, least), most);
