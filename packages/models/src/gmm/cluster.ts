import { columnMoments, selectRows, type Matrix, type Moments } from '../matrix.js';
import type { Random } from '../random.js';

/** Frames that belong together. */
export interface Cluster extends Moments {
  readonly frames: Matrix;
  /** The sum of the frames' squared distances from their mean. */
  readonly scatter: number;
}

export type Halves = readonly [Cluster, Cluster];

/** Enough for a direction to cut across, which need not be exact. */
const POWER_ITERATIONS = 3;

export function clusterOf(frames: Matrix): Cluster {
  const { mean, variance } = columnMoments(frames);
  const scatter = frames.rows * variance.reduce((sum, value) => sum + value, 0);
  return { frames, mean, variance, scatter };
}

/** The frames that fail and that pass a test, unless either side is empty. */
export function divide(frames: Matrix, test: (row: number) => boolean): Halves | undefined {
  const failed: number[] = [];
  const passed: number[] = [];
  for (let row = 0; row < frames.rows; row++) (test(row) ? passed : failed).push(row);
  if (failed.length === 0 || passed.length === 0) return undefined;
  return [clusterOf(selectRows(frames, failed)), clusterOf(selectRows(frames, passed))];
}

/** Cuts a cluster across its principal axis, unless its frames are all the same. */
export function bisect(cluster: Cluster, random: Random): Halves | undefined {
  if (cluster.scatter === 0) return undefined;
  const positions = principalPositions(cluster, random);
  const cut = bestCut(positions);
  return divide(cluster.frames, (row) => positions[row] > cut);
}

/** Where each frame lies along the direction of greatest variance, found by power iteration. */
function principalPositions({ frames, mean, variance }: Cluster, random: Random): Float64Array {
  const { rows, columns, data } = frames;
  const positions = new Float64Array(rows);
  let axis = variance.map((spread) => spread * random.normal());
  for (let iteration = 0; iteration <= POWER_ITERATIONS; iteration++) {
    const next = new Float64Array(columns);
    const length = Math.hypot(...axis);
    for (let row = 0, at = 0; row < rows; row++, at += columns) {
      let position = 0;
      for (let i = 0; i < columns; i++) position += (data[at + i] - mean[i]) * axis[i];
      positions[row] = position /= length;
      for (let i = 0; i < columns; i++) next[i] += (data[at + i] - mean[i]) * position;
    }
    axis = next;
  }
  return positions;
}

/** The threshold that leaves the least scatter on its two sides, for positions that sum to 0. */
function bestCut(positions: Float64Array): number {
  const sorted = positions.toSorted();
  let cut = sorted[0];
  let bestGain = 0;
  for (let count = 1, sum = 0; count < sorted.length; count++) {
    sum += sorted[count - 1];
    const gain = (sum * sum) / (count * (sorted.length - count));
    if (gain > bestGain) {
      bestGain = gain;
      cut = sorted[count - 1];
    }
  }
  return cut;
}
