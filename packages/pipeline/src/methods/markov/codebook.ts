import { MARKOV_FEATURES } from '@whospoke/dsp';
import {
  columnMoments,
  Quantizer,
  Random,
  stackRows,
  subsample,
  trainCodebook,
  trainMarkovChain,
  zeros,
  type MarkovChain,
  type Matrix,
} from '@whospoke/models';
import type { Recordings } from '../method.js';
import { speechIn } from '../paper/features.js';
import { strangersSpeech } from './strangers.js';

export interface Codebook {
  /** Per cepstrum, what brings it to unit variance, so that the first few do not rule distances. */
  readonly scales: Float64Array;
  /** In scaled cepstra. */
  readonly centers: Matrix;
}

export interface MarkovShared {
  readonly codebook: Codebook;
  /** The chain of a voice in general. */
  readonly strangers: MarkovChain;
}

const STRANGER_FRAMES = 30_000;
const CODEBOOK_FRAMES_PER_SPEAKER = 512;
/**
 * Strangers count as this many speakers in the codebook. With few people enrolled, it would
 * otherwise have no codes but theirs, and everyone would sound like them.
 */
const STRANGERS_SHARE = 4;
const SMOOTHING = 64;

export async function trainShared(
  speakers: AsyncIterable<Recordings>,
  size: number,
): Promise<MarkovShared> {
  const random = new Random(0);
  const strangers = strangersSpeech(STRANGER_FRAMES, random);
  const samples = [subsample(strangers, STRANGERS_SHARE * CODEBOOK_FRAMES_PER_SPEAKER, random)];
  for await (const recordings of speakers) {
    samples.push(
      subsample(speechIn(recordings, MARKOV_FEATURES), CODEBOOK_FRAMES_PER_SPEAKER, random),
    );
  }
  const scales = columnMoments(strangers).variance.map((variance) => 1 / Math.sqrt(variance));
  const centers = await trainCodebook(scaled(stackRows(samples), scales), { size });
  const codebook = { scales, centers };
  return { codebook, strangers: chainOf(strangers, codebook) };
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
