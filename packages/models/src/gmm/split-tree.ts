import type { Cluster, Halves } from './cluster.js';

/** The clusters after some number of splits. */
export interface Level {
  readonly clusters: readonly Cluster[];
  /** By how much the split that led here lowered the total scatter. 0 for the root. */
  readonly gain: number;
}

interface Leaf {
  readonly cluster: Cluster;
  readonly halves: Halves | undefined;
  readonly gain: number;
}

/**
 * The levels of 1, 2 and up to `size` clusters, each made by the split that gains most. It ends
 * early if no cluster will split. A trial split holds until its cluster is chosen, so a level costs
 * two trials, however many clusters it has.
 */
export function growTree(
  root: Cluster,
  size: number,
  trySplit: (cluster: Cluster) => Halves | undefined,
): Level[] {
  const levels: Level[] = [{ clusters: [root], gain: 0 }];
  let leaves: Leaf[] = [];
  let untried: readonly Cluster[] = [root];
  while (levels.length < size) {
    for (const cluster of untried) {
      const halves = trySplit(cluster);
      const gain = halves ? cluster.scatter - halves[0].scatter - halves[1].scatter : -Infinity;
      leaves.push({ cluster, halves, gain });
    }
    const best = leaves.reduce((a, b) => (b.gain > a.gain ? b : a));
    if (!best.halves) break;
    leaves = leaves.filter((leaf) => leaf !== best);
    untried = best.halves;
    levels.push({
      clusters: [...leaves.map(({ cluster }) => cluster), ...untried],
      gain: best.gain,
    });
  }
  return levels;
}
