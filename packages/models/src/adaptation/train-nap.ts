import { quantize } from '../kernel/quantized.js';
import { rowOf, zeros } from '../matrix.js';
import { Random } from '../random.js';
import { dot, normalize, scale } from '../vectors.js';
import { weighted, type Compensation } from './nap.js';
import { principalAxes } from './eigen.js';

export interface CompensationOptions {
  /** How many directions to shrink. */
  readonly directions: number;
  /** Runs of this many values, such as one component's, share a weight. */
  readonly blockSize: number;
  readonly seed?: number;
}

type Vectors = readonly Float32Array[];

/**
 * The share of a source's mean that stays in its vectors when directions are sought. It draws in
 * the few broad traits that many sources share, which would otherwise make strangers look alike.
 */
const KEPT_MEAN = 0.5;
/** At ½, every direction would keep only the last one's variance, and too little of the source. */
const SHRINKING = 0.42;
/** Vectors to seek directions in. More change little, and cost time and memory. */
const MOST_VECTORS = 8000;
const LEAST_RELIABILITY = 0.005;

/**
 * Fits NAP to several vectors per source. A source's first and second half should be unrelated.
 *
 * @example
 * const compensation = await trainCompensation(sources, { directions: 40, blockSize: 32 });
 */
export async function trainCompensation(
  sources: readonly Vectors[],
  { directions, blockSize, seed = 0 }: CompensationOptions,
): Promise<Compensation> {
  const random = new Random(seed);
  const center = meanOf(sources.flat());
  const weighting = { center, weights: reliabilityWeights(sources, center, blockSize) };
  const prepare = (raw: Float32Array): Float32Array => normalize(weighted(raw, weighting));

  const members = sources.flatMap((vectors) => {
    const mean = meanOf(vectors.map(prepare));
    return vectors.map((raw) => ({ raw, mean }));
  });
  const chosen = random.sample(members.length, MOST_VECTORS);
  const residuals = zeros(chosen.length, center.length);
  chosen.forEach((index, row) => {
    const { raw, mean } = members[index];
    rowOf(residuals, row).set(prepare(raw).map((x, i) => x - (1 - KEPT_MEAN) * mean[i]));
  });

  const { values, vectors } = await principalAxes(residuals, directions, random);
  return {
    ...weighting,
    directions: values.map((_value, row) => quantize(rowOf(vectors, row))),
    gains: Float32Array.from(values, (value) => (values[values.length - 1] / value) ** SHRINKING),
  };
}

/** Per block, the root of the share of its variance that both halves of a source have in common. */
function reliabilityWeights(
  sources: readonly Vectors[],
  center: Float32Array,
  blockSize: number,
): Float32Array {
  const centered = (raw: Float32Array): Float32Array => raw.map((x, i) => x - center[i]);
  const perBlock = (a: Float32Array, b: Float32Array): Float32Array =>
    new Float32Array(a.length / blockSize).map((_zero, block) => {
      const [start, end] = [block * blockSize, (block + 1) * blockSize];
      return dot(a.subarray(start, end), b.subarray(start, end));
    });
  const halves = sources
    .filter((vectors) => vectors.length > 1)
    .map((vectors) => [vectors.slice(0, vectors.length >> 1), vectors.slice(vectors.length >> 1)])
    .map((pair) => pair.map(meanOf).map(centered));
  const common = meanOf(halves.map(([first, second]) => perBlock(first, second)));
  const squares = (vector: Float32Array): Float32Array => perBlock(vector, vector);
  const total = meanOf(sources.flat().map((raw) => squares(centered(raw))));
  return center.map((_value, i) => {
    const block = Math.floor(i / blockSize);
    return Math.sqrt(Math.max(common[block] / total[block] || 0, LEAST_RELIABILITY));
  });
}

function meanOf(vectors: Vectors): Float32Array {
  const sums = new Float64Array(vectors[0].length);
  for (const vector of vectors) {
    for (let i = 0; i < sums.length; i++) sums[i] += vector[i];
  }
  return scale(Float32Array.from(sums), 1 / vectors.length);
}
