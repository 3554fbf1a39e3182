import { multiply, type Matrix } from '@whospoke/models';
import { renumbered } from './labels.js';

export interface ClusterOptions {
  /** Beyond about this many seconds, more speech says no more about where a cluster lies. */
  readonly ampleSeconds?: number;
  /** Merging goes on while there are more clusters than this, */
  readonly atMost?: number;
  /** and then while it costs less than this, */
  readonly maxCost?: number;
  /** but not below this many. */
  readonly atLeast?: number;
}

/**
 * Bottom-up clustering of points that each stand for some seconds of speech: a label per row. As in
 * Ward's method, a merge costs the squared distance between two centres over their uncertainty. That
 * has a floor here, or the moods of one long speaker would always be worth clusters of their own.
 */
export function cluster(
  points: Matrix,
  durations: readonly number[],
  { ampleSeconds = Infinity, atMost = Infinity, maxCost = -Infinity, atLeast = 1 }: ClusterOptions,
): number[] {
  const size = points.rows;
  const products = multiply(points, points, { transposeRight: true }).data;
  const seconds = [...durations];
  const product = (a: number, b: number): number => products[a * size + b];
  const cost = (a: number, b: number): number =>
    a === b
      ? Infinity
      : (product(a, a) + product(b, b) - 2 * product(a, b)) /
        (1 / seconds[a] + 1 / seconds[b] + 2 / ampleSeconds);
  let labels = seconds.map((_, index) => index);
  let open = [...labels];
  const nearestTo = (a: number): number =>
    open.reduce((best, b) => (cost(a, b) < cost(a, best) ? b : best), a);
  const nearest = open.map(nearestTo);

  const merge = (kept: number, gone: number): void => {
    const share = seconds[gone] / (seconds[kept] += seconds[gone]);
    const mixed = (a: number): number => (1 - share) * product(kept, a) + share * product(gone, a);
    const own = (1 - share) * mixed(kept) + share * mixed(gone);
    open = open.filter((a) => a !== gone);
    labels = labels.map((label) => (label === gone ? kept : label));
    for (const a of open) products[a * size + kept] = products[kept * size + a] = mixed(a);
    products[kept * size + kept] = own;
    for (const a of open) {
      if (nearest[a] === kept || nearest[a] === gone) nearest[a] = nearestTo(a);
      else if (cost(a, kept) < cost(a, nearest[a])) nearest[a] = kept;
    }
  };

  while (open.length > atLeast) {
    const kept = open.reduce((a, b) => (cost(b, nearest[b]) < cost(a, nearest[a]) ? b : a));
    if (open.length <= atMost && !(cost(kept, nearest[kept]) < maxCost)) break;
    merge(kept, nearest[kept]);
  }
  return renumbered(labels);
}
