import {
  columnMoments,
  Quantizer,
  Random,
  rowOf,
  stackRows,
  sliceRows,
  trainCodebook,
  trainMarkovChain,
  zeros,
  type MarkovChain,
  type Matrix,
} from '@whospoke/models';
import type { Frames } from '../paper/method.js';
import { BACKGROUND } from '../paper/quality.js';

export interface Codebook {
  /** Per cepstrum, a factor that evens out the variances, so that the first few do not rule distances. */
  readonly scales: Float64Array;
  /** In scaled cepstra. */
  readonly centers: Matrix;
}

export interface MarkovShared {
  readonly codebook: Codebook;
  /** The chain of everyone together, strangers included. */
  readonly general: MarkovChain;
}

/**
 * Strangers weigh as much as six speakers. With few people enrolled, the codebook would otherwise
 * have no codes but theirs, and everyone would sound like them.
 */
const STRANGER_FRAMES = 6144;
/** Each speaker lends this many runs of consecutive frames, spread over their speech. */
const RUNS = 16;
const RUN_FRAMES = 64;
/** 0 would leave the cepstra as they are, and ½ would give each unit variance. */
const SCALING_POWER = 1 / 3;
const SMOOTHING = 128;

export async function trainShared(
  speakers: AsyncIterable<readonly Frames[]>,
  size: number,
): Promise<MarkovShared> {
  const strangers = strangersSpeech(STRANGER_FRAMES, new Random(0));
  const parts = [strangers];
  for await (const recordings of speakers) {
    parts.push(excerpts(stackRows(recordings.flat())));
  }
  const everyone = stackRows(parts);
  const scales = columnMoments(strangers).variance.map((variance) => variance ** -SCALING_POWER);
  const codebook = { scales, centers: await trainCodebook(scaled(everyone, scales), { size }) };
  return { codebook, general: chainOf(everyone, codebook) };
}

function excerpts(speech: Matrix): Matrix {
  const step = Math.floor(speech.rows / RUNS);
  if (step <= RUN_FRAMES) return speech;
  return stackRows(
    Array.from({ length: RUNS }, (_, run) =>
      sliceRows(speech, run * step, run * step + RUN_FRAMES),
    ),
  );
}

export function chainOf(speech: Matrix, codebook: Codebook): MarkovChain {
  return trainMarkovChain([encoder(codebook)(speech)], {
    states: codebook.centers.rows,
    smoothing: SMOOTHING,
  });
}

/** Turns frames into the codes of their nearest centres. */
export function encoder({ scales, centers }: Codebook): (speech: Matrix) => Uint32Array {
  const quantizer = new Quantizer(centers);
  return (speech) => quantizer.quantize(scaled(speech, scales));
}

function scaled({ rows, columns, data }: Matrix, scales: Float64Array): Matrix {
  const result = zeros(rows, columns);
  for (let at = 0; at < data.length; at++) result.data[at] = data[at] * scales[at % columns];
  return result;
}

/** The chance that the next frame comes from the same Gaussian: a sound lasts about 0.1 s. */
const PERSISTENCE = 0.88;
/** How alike neighbouring frames are within one sound. */
const CORRELATION = 0.6;

/** Frames like those of people in general: a slow random walk through the background model. */
function strangersSpeech(frames: number, random: Random): Matrix {
  const { means, variances } = BACKGROUND;
  const speech = zeros(frames, means.columns);
  const noise = Float64Array.from({ length: means.columns }, () => random.normal());
  let component = drawComponent(random);
  for (let frame = 0; frame < frames; frame++) {
    if (random.uniform() > PERSISTENCE) component = drawComponent(random);
    const row = rowOf(speech, frame);
    for (let i = 0, at = component * row.length; i < row.length; i++, at++) {
      noise[i] = CORRELATION * noise[i] + Math.sqrt(1 - CORRELATION ** 2) * random.normal();
      row[i] = means.data[at] + Math.sqrt(variances.data[at]) * noise[i];
    }
  }
  return speech;
}

function drawComponent(random: Random): number {
  let remaining = random.uniform();
  return Math.max(
    0,
    BACKGROUND.weights.findIndex((weight) => (remaining -= weight) < 0),
  );
}
