import {
  columnMoments,
  Quantizer,
  Random,
  stackRows,
  sliceRows,
  trainCodebook,
  trainMarkovChain,
  zeros,
  type MarkovChain,
  type Matrix,
} from '@whospoke/models';
import type { Frames } from '../paper/method.js';
import { strangersSpeech } from './strangers.js';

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
