import { multiply, type Matrix } from '@whospoke/models';
import { renumbered } from './labels.js';

export interface Stop {
  /** Merging ends at this many clusters, */
  readonly count?: number;
  /** or when no two are this alike. */
  readonly similarity?: number;
}

/**
 * Average-linkage clustering: a label for each row. A row is a sum of unit vectors whose
 * coefficients add up to its weight, so two clusters' similarity is the mean cosine between them.
 */
export function cluster(
  sums: Matrix,
  weights: readonly number[],
  { count = 1, similarity = -Infinity }: Stop,
): number[] {
  const size = sums.rows;
  const products = multiply(sums, sums, { transposeRight: true }).data;
  const totals = [...weights];
  const alike = (a: number, b: number): number => products[a * size + b] / (totals[a] * totals[b]);
  let labels = weights.map((_, index) => index);
  let open = [...labels];
  const nearestTo = (a: number): number =>
    open.reduce(
      (best, b) => (b !== a && (best === a || alike(a, b) > alike(a, best)) ? b : best),
      a,
    );
  const nearest = open.map(nearestTo);

  while (open.length > count) {
    const kept = open.reduce((a, b) => (alike(b, nearest[b]) > alike(a, nearest[a]) ? b : a));
    const gone = nearest[kept];
    if (alike(kept, gone) < similarity) break;
    open = open.filter((a) => a !== gone);
    labels = labels.map((label) => (label === gone ? kept : label));
    totals[kept] += totals[gone];
    for (const a of open) {
      products[a * size + kept] = products[kept * size + a] += products[gone * size + a];
    }
    // An average is no nearer than its nearer part, so the others' neighbours stand.
    for (const a of open) if (nearest[a] === kept || nearest[a] === gone) nearest[a] = nearestTo(a);
  }
  return renumbered(labels);
}
