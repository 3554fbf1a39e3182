// How alike stretches of speech are, on a scale that does not depend on their lengths.
import {
  addTo,
  dot,
  multiply,
  rowOf,
  scale,
  zeros,
  type Linkage,
  type Matrix,
} from '@whospoke/models';
import type { Band, Embedding } from '../methods/method.js';
import type { Tuning } from './tuning.js';

/** Where a chunk, or all of a voice's chunks, lies in the embedding space. */
export interface Centroid {
  /** Scaled so that its product with another of the same person is about 1, however short both are. */
  readonly vector: Float32Array;
  /** Seconds of speech. */
  readonly weight: number;
  /** The mean affinity among its chunks. Noise and echo lower it. */
  readonly cohesion: number;
  /** Where most of it was heard. */
  readonly channel: number;
}

/** Weighted items, and the mean affinity between the chunks of any two. */
export interface Affinities {
  readonly matrix: Matrix;
  readonly weights: readonly number[];
}

/** How much speech counts when someone else speaks through all of it. */
export const SHARED_WEIGHT = 0.2;

/** Chance can leave a small cluster with no cohesion, or less. */
const LEAST_COHESION = 0.3;

/** The share of an embedding's squared length that is the voice, and not the words or chance. */
export const reliability = (seconds: number, { halfSeconds }: Tuning): number =>
  seconds / (seconds + halfSeconds);

/** Of one stretch of speech. Its embedding is corrected for attenuation. */
export function centroidOf(
  { vector, seconds }: Embedding,
  channel: number,
  isShared: boolean,
  tuning: Tuning,
): Centroid {
  return {
    vector: scale(vector.slice(), reliability(seconds, tuning) ** -0.5),
    weight: isShared ? SHARED_WEIGHT * seconds : seconds,
    cohesion: 1,
    channel,
  };
}

/** The mean affinity between the chunks of two centroids, given their vectors' product. */
export const affinityOf = (
  a: Centroid,
  b: Centroid,
  { otherChannelShare }: Tuning,
  product: number = dot(a.vector, b.vector),
): number => (a.channel === b.channel ? product : otherChannelShare * product);

/** Several centroids as one. */
export function meanOf(members: readonly Centroid[], cohesion: number): Centroid {
  const weight = members.reduce((sum, member) => sum + member.weight, 0);
  const vector = new Float32Array(members[0].vector.length);
  for (const member of members) addTo(vector, member.vector, member.weight / weight);
  const { channel } = members.reduce((a, b) => (b.weight > a.weight ? b : a));
  return { vector, weight, cohesion, channel };
}

export function affinitiesOf(items: readonly Centroid[], tuning: Tuning): Affinities {
  const vectors = zeros(items.length, items[0].vector.length);
  items.forEach(({ vector }, i) => rowOf(vectors, i).set(vector));
  const matrix = multiply(vectors, vectors, { transposeRight: true });
  items.forEach((a, i) => {
    const row = rowOf(matrix, i);
    items.forEach((b, j) => (row[j] = i === j ? a.cohesion : affinityOf(a, b, tuning, row[j])));
  });
  return { matrix, weights: items.map(({ weight }) => weight) };
}

/** The affinities of the groups that the labels make. Labels run from 0 and skip none. */
export function grouped({ matrix, weights }: Affinities, labels: readonly number[]): Affinities {
  const totals = new Array<number>(Math.max(...labels) + 1).fill(0);
  labels.forEach((label, i) => (totals[label] += weights[i]));
  const shares = labels.map((label, i) => weights[i] / totals[label]);
  const means = zeros(totals.length, totals.length);
  labels.forEach((label, i) => {
    const [from, to] = [rowOf(matrix, i), rowOf(means, label)];
    for (let j = 0; j < labels.length; j++) to[labels[j]] += shares[i] * shares[j] * from[j];
  });
  return { matrix: means, weights: totals };
}

/** Affinity as a share of the cohesion on both sides, which adapts it to the recording. */
export const relativeAffinity = (affinity: number, cohesionA: number, cohesionB: number): number =>
  affinity / Math.sqrt(Math.max(cohesionA, LEAST_COHESION) * Math.max(cohesionB, LEAST_COHESION));

/** Two clusters are one voice above a threshold, which is lower the less speech they have. */
export function linkageOf(tuning: Tuning, band: Band): Linkage {
  const { threshold, slack } = tuning;
  return (affinity, a, b) => {
    const doubt = 1 / (reliability(a.weight, tuning) * reliability(b.weight, tuning)) - 1;
    return (
      relativeAffinity(affinity, a.cohesion, b.cohesion) -
      threshold[band] +
      Math.min(slack.rate * doubt, slack.most)
    );
  };
}
