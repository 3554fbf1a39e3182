import { checkColumns, sliceRows, transpose, zeros, type Matrix } from '../matrix.js';
import { BLOCK_ROWS, kernel, PANEL, roundUp } from './instance.js';
import { floatsAt, residentAddress, Scratch } from './memory.js';

export interface ProductOptions {
  readonly transposeLeft?: boolean;
  readonly transposeRight?: boolean;
}

/**
 * The matrix product, summed in float32.
 *
 * @example
 * const dotProducts = multiply(vectors, vectors, { transposeRight: true });
 */
export function multiply(
  left: Matrix,
  right: Matrix,
  { transposeLeft = false, transposeRight = false }: ProductOptions = {},
): Matrix {
  const panels = new Panels(right, transposeRight);
  const scratch = new Scratch();
  return product(transposeLeft ? transpose(left) : left, panels, panels.upload(scratch), scratch);
}

/**
 * The right side of many products, kept in the kernel's memory between them. It needs no freeing.
 * It refers to the matrix, which must not change afterwards.
 *
 * @example
 * const projection = new PreparedMatrix(basis);
 * const projected = projection.leftMultiply(frames);
 */
export class PreparedMatrix {
  private readonly panels: Panels;

  constructor(right: Matrix) {
    this.panels = new Panels(right, false);
  }

  /** `left` times this matrix. */
  leftMultiply(left: Matrix): Matrix {
    const address = this.panels.resident();
    return product(left, this.panels, address, new Scratch());
  }
}

/** The right side of a product, as the kernel wants it. */
export class Panels {
  readonly depth: number;
  readonly columns: number;
  /** The columns with their padding. */
  readonly width: number;

  constructor(
    private readonly matrix: Matrix,
    private readonly transposed: boolean,
  ) {
    checkColumns(matrix, matrix.columns);
    this.depth = transposed ? matrix.columns : matrix.rows;
    this.columns = transposed ? matrix.rows : matrix.columns;
    this.width = roundUp(this.columns, PANEL);
  }

  /** The address of a copy that outlasts this call. Ask for it before taking scratch space. */
  resident(): number {
    return residentAddress(this, this.depth * this.width, (scratch) => this.upload(scratch));
  }

  upload(scratch: Scratch): number {
    const { depth, columns, width, matrix } = this;
    const address = scratch.take(depth * width);
    const [rowStride, columnStride] = this.transposed ? [1, depth] : [columns, 1];
    kernel.pack(scratch.copy(matrix.data), depth, columns, rowStride, columnStride, address);
    return address;
  }
}

/** Copies the first columns of `target.rows` rows, `width` values apart, out of the kernel. */
export function copyOut(address: number, width: number, target: Matrix): void {
  const { rows, columns, data } = target;
  const source = floatsAt(address, rows * width);
  if (columns === width) return data.set(source);
  for (let row = 0; row < rows; row++) {
    data.set(source.subarray(row * width, row * width + columns), row * columns);
  }
}

function product(left: Matrix, right: Panels, address: number, scratch: Scratch): Matrix {
  const { depth, columns, width } = right;
  checkColumns(left, depth);
  const result = zeros(left.rows, columns);
  const blockRows = Math.min(left.rows, BLOCK_ROWS);
  const input = scratch.take(blockRows * depth);
  const output = scratch.take(blockRows * width);
  for (let start = 0; start < left.rows; start += blockRows) {
    const { rows, data } = sliceRows(left, start, start + blockRows);
    floatsAt(input, data.length).set(data);
    kernel.multiply(input, rows, depth, address, width, output);
    copyOut(output, width, sliceRows(result, start, start + rows));
  }
  return result;
}
