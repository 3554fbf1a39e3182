import type { Matrix } from '@whospoke/models';
import { renumbered } from './labels.js';

/** Products that were corrected for noise can give a centre no length, or less. */
const LEAST_SQUARE = 0.05;

/** What merging two clusters costs, from the dot products of their centres and their durations. */
export type Linkage = (ab: number, aa: number, bb: number, a: number, b: number) => number;

/** The growth of the scatter: it favours clusters of even size. */
export const ward: Linkage = (ab, aa, bb, a, b) => (aa + bb - 2 * ab) / (1 / a + 1 / b);

/** One less the cosine: a large cluster is as ready to merge as a small one. */
export const cosine: Linkage = (ab, aa, bb) =>
  1 - ab / Math.sqrt(Math.max(aa, LEAST_SQUARE) * Math.max(bb, LEAST_SQUARE));

export interface Stop {
  /** Merging goes on while there are more clusters than this, */
  readonly atMost: number;
  /** and then while it costs less than this. */
  readonly maxCost?: number;
}

/**
 * Bottom-up clustering of points that each stand for some seconds of speech: a label per point.
 * It works in the square matrix of their dot products, and spoils it.
 */
export function cluster(
  { rows: size, data: products }: Matrix,
  durations: readonly number[],
  linkage: Linkage,
  { atMost, maxCost = -Infinity }: Stop,
): number[] {
  const seconds = [...durations];
  const product = (a: number, b: number): number => products[a * size + b];
  const cost = (a: number, b: number): number =>
    a === b
      ? Infinity
      : linkage(product(a, b), product(a, a), product(b, b), seconds[a], seconds[b]);
  let labels = seconds.map((_, index) => index);
  let open = [...labels];
  const nearestTo = (a: number): number =>
    open.reduce((best, b) => (cost(a, b) < cost(a, best) ? b : best), a);
  const nearest = open.map(nearestTo);

  const merge = (kept: number, gone: number): void => {
    seconds[kept] += seconds[gone];
    const share = seconds[gone] / seconds[kept];
    const mixed = (a: number): number => (1 - share) * product(kept, a) + share * product(gone, a);
    const own = (1 - share) * mixed(kept) + share * mixed(gone);
    open = open.filter((a) => a !== gone);
    labels = labels.map((label) => (label === gone ? kept : label));
    for (const a of open) products[a * size + kept] = products[kept * size + a] = mixed(a);
    products[kept * size + kept] = own;
    for (const a of open) {
      if (a === kept || nearest[a] === kept || nearest[a] === gone) nearest[a] = nearestTo(a);
      else if (cost(a, kept) < cost(a, nearest[a])) nearest[a] = kept;
    }
  };

  while (open.length > 1) {
    const kept = open.reduce((a, b) => (cost(b, nearest[b]) < cost(a, nearest[a]) ? b : a));
    if (open.length <= atMost && cost(kept, nearest[kept]) >= maxCost) break;
    merge(kept, nearest[kept]);
  }
  return renumbered(labels);
}
