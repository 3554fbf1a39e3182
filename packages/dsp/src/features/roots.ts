import { workspace } from '../kernel.js';
import type { Matrix } from '../stage.js';
import { memoize } from './memoize.js';
import { BLOCK_ROWS, rowRange } from './rows.js';

const spaceFor = memoize((columns: number) =>
  workspace({
    block: new Float32Array(BLOCK_ROWS * columns),
    weights: new Float32Array(columns),
    gains: new Float32Array(BLOCK_ROWS),
    roots: new Float32Array(BLOCK_ROWS * columns),
  }),
);

/**
 * Replaces each power by the eighth root of it times its column's weight and its row's gain.
 *
 * @example
 * const ones = (length) => new Float32Array(length).fill(1);
 * takeEighthRoots(powers, ones(powers.columns), ones(powers.rows));
 */
export function takeEighthRoots(
  powers: Matrix,
  columnWeights: Float32Array,
  rowGains: Float32Array,
): void {
  const { kernel, block, weights, gains, roots } = spaceFor(powers.columns);
  weights.set(columnWeights);
  for (let start = 0; start < powers.rows; start += BLOCK_ROWS) {
    const end = Math.min(start + BLOCK_ROWS, powers.rows);
    const { rows, columns, data } = rowRange(powers, start, end);
    block.set(data);
    gains.set(rowGains.subarray(start, end));
    kernel.eighthRoots(
      block.byteOffset,
      rows,
      columns,
      weights.byteOffset,
      gains.byteOffset,
      roots.byteOffset,
    );
    data.set(roots.subarray(0, data.length));
  }
}
