import { checkColumns, type Matrix } from './matrix.js';

/** A group of items. */
export interface Cluster {
  /** The sum of its items' weights. */
  readonly weight: number;
  /** The weighted mean similarity among its items, each with itself too. */
  readonly cohesion: number;
}

/** The gain from merging two clusters whose items have this weighted mean similarity. */
export type Linkage = (similarity: number, a: Cluster, b: Cluster) => number;

export interface AgglomerativeOptions {
  /** Per item, above 0. By default, 1 each. */
  readonly weights?: ArrayLike<number>;
  /** Merging goes on while it gains more than 0. */
  readonly linkage: Linkage;
  /** Merging stops at this many clusters, whatever it would gain. */
  readonly min?: number;
  /** Merging goes on down to this many clusters, whatever it loses. */
  readonly max?: number;
}

/**
 * Average linkage (UPGMA), which merges clusters that are more similar than `threshold`.
 *
 * @example
 * const labels = agglomerate(cosines, { linkage: averageLinkage(0.5) });
 */
export const averageLinkage =
  (threshold: number): Linkage =>
  (similarity) =>
    similarity - threshold;

/** For dot products: minus the growth of the scatter. It never gains, so give a `max`. */
export const wardLinkage: Linkage = (similarity, a, b) =>
  (2 * similarity - a.cohesion - b.cohesion) / (1 / a.weight + 1 / b.weight);

/**
 * Renumbers labels from 0, in order of first appearance.
 *
 * @internal
 */
export function renumber(labels: readonly number[]): number[] {
  const numbers = new Map([...new Set(labels)].map((label, number) => [label, number]));
  return labels.map((label) => numbers.get(label)!);
}

/**
 * Agglomerative hierarchical clustering, from the symmetric matrix of the items' similarities.
 * Returns a label per item, from 0 in order of first appearance. Time is about quadratic.
 *
 * @example
 * const cosines = multiply(unitVectors, unitVectors, { transposeRight: true });
 * const labels = agglomerate(cosines, { linkage: averageLinkage(0.4) });
 */
export function agglomerate(
  similarities: Matrix,
  { weights, linkage, min = 1, max = Infinity }: AgglomerativeOptions,
): number[] {
  const size = similarities.rows;
  checkColumns(similarities, size);
  const means = similarities.data.slice();
  const clusters = Array.from({ length: size }, (_, i): Cluster => ({
    weight: weights?.[i] ?? 1,
    cohesion: means[i * size + i],
  }));
  const gain = (a: number, b: number): number =>
    a === b ? -Infinity : linkage(means[a * size + b], clusters[a], clusters[b]);
  let labels = [...clusters.keys()];
  let open = [...labels];
  const nearestTo = (a: number): number => bestOf(open, (b) => gain(a, b));
  const nearest = open.map(nearestTo);

  function merge(kept: number, gone: number): void {
    const weight = clusters[kept].weight + clusters[gone].weight;
    const share = clusters[gone].weight / weight;
    const cohesion =
      (1 - share) ** 2 * clusters[kept].cohesion +
      2 * share * (1 - share) * means[kept * size + gone] +
      share ** 2 * clusters[gone].cohesion;
    clusters[kept] = { weight, cohesion };
    open = open.filter((a) => a !== gone);
    labels = labels.map((label) => (label === gone ? kept : label));
    for (const a of open) {
      const mean = (1 - share) * means[kept * size + a] + share * means[gone * size + a];
      means[a * size + kept] = means[kept * size + a] = mean;
    }
    for (const a of open) {
      if (a === kept || nearest[a] === kept || nearest[a] === gone) nearest[a] = nearestTo(a);
      else if (gain(a, kept) > gain(a, nearest[a])) nearest[a] = kept;
    }
  }

  while (open.length > Math.max(1, min)) {
    const kept = bestOf(open, (a) => gain(a, nearest[a]));
    if (open.length <= max && !(gain(kept, nearest[kept]) > 0)) break;
    merge(kept, nearest[kept]);
  }
  return renumber(labels);
}

function bestOf(items: readonly number[], valueOf: (item: number) => number): number {
  let [best, highest] = [items[0], -Infinity];
  for (const item of items) {
    const value = valueOf(item);
    if (value > highest) [best, highest] = [item, value];
  }
  return best;
}
