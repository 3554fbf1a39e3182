/** One row per frame, row after row in `data`. */
export interface Matrix {
  readonly rows: number;
  readonly columns: number;
  readonly data: Float32Array;
}

/**
 * A matrix of zeros.
 *
 * @example
 * const { data } = zeros(2, 3); // six values
 */
export function zeros(rows: number, columns: number): Matrix {
  return { rows, columns, data: new Float32Array(rows * columns) };
}

/**
 * A view of one row.
 *
 * @example
 * rowOf(frames, 0).fill(0); // changes the matrix
 */
export function rowOf({ columns, data }: Matrix, row: number): Float32Array {
  return data.subarray(row * columns, (row + 1) * columns);
}

/**
 * A view of the rows from `start` up to `end`, or as many as there are.
 *
 * @example
 * const firstHundred = sliceRows(frames, 0, 100);
 */
export function sliceRows({ rows, columns, data }: Matrix, start: number, end: number): Matrix {
  const stop = Math.min(end, rows);
  return { rows: stop - start, columns, data: data.subarray(start * columns, stop * columns) };
}

/**
 * A copy of the chosen rows, in the order given.
 *
 * @example
 * const swapped = selectRows(frames, [1, 0]);
 */
export function selectRows({ columns, data }: Matrix, indices: ArrayLike<number>): Matrix {
  const selected = zeros(indices.length, columns);
  for (let row = 0, to = 0; row < indices.length; row++) {
    const start = indices[row] * columns;
    for (let from = start; from < start + columns; from++) selected.data[to++] = data[from];
  }
  return selected;
}

/**
 * One or more matrices of the same width, one below the other.
 *
 * @example
 * const all = stackRows([first, second]);
 */
export function stackRows(parts: readonly Matrix[]): Matrix {
  const stacked = zeros(
    parts.reduce((rows, part) => rows + part.rows, 0),
    parts[0].columns,
  );
  let filled = 0;
  for (const part of parts) {
    checkColumns(part, stacked.columns);
    stacked.data.set(part.data, filled);
    filled += part.data.length;
  }
  return stacked;
}

/**
 * A copy with rows and columns exchanged.
 *
 * @example
 * const firstColumn = rowOf(transpose(frames), 0);
 */
export function transpose({ rows, columns, data }: Matrix): Matrix {
  const transposed = zeros(columns, rows);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      transposed.data[column * rows + row] = data[row * columns + column];
    }
  }
  return transposed;
}

export interface Moments {
  readonly mean: Float64Array;
  readonly variance: Float64Array;
}

/**
 * The mean and variance of each column of at least one row.
 *
 * @example
 * const { mean } = columnMoments(frames);
 */
export function columnMoments({ rows, columns, data }: Matrix): Moments {
  const mean = new Float64Array(columns);
  const variance = new Float64Array(columns);
  for (let column = 0; column < columns; column++) {
    // Measuring from the first row makes the variance of a constant column exactly 0.
    const first = data[column];
    let sum = 0;
    let squares = 0;
    for (let at = column; at < data.length; at += columns) {
      const offset = data[at] - first;
      sum += offset;
      squares += offset * offset;
    }
    mean[column] = first + sum / rows;
    variance[column] = Math.max(0, squares / rows - (sum / rows) ** 2);
  }
  return { mean, variance };
}

/** Refuses a matrix of another width, or whose data does not fit its shape. */
export function checkColumns({ rows, columns, data }: Matrix, expected: number): void {
  if (columns !== expected) throw new RangeError(`Expected ${expected} columns, not ${columns}.`);
  if (data.length !== rows * columns) {
    throw new RangeError(`A ${rows} by ${columns} matrix cannot hold ${data.length} values.`);
  }
}
