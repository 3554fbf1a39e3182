import { kernel, PANEL, roundUp } from './instance.js';
import { floatsAt, residentAddress, Scratch } from './memory.js';

/** A vector in a quarter of the room: `scale` times `values`. */
export interface QuantizedVector {
  readonly values: Int8Array;
  readonly scale: number;
}

/**
 * Rounds to 8 bits. Over thousands of values the errors cancel, and dot products barely move.
 *
 * @example
 * const stored = vectors.map(quantize);
 */
export function quantize(vector: Float32Array): QuantizedVector {
  let peak = 0;
  for (let i = 0; i < vector.length; i++) peak = Math.max(peak, Math.abs(vector[i]));
  const scale = peak / 127 || 1;
  const values = new Int8Array(vector.length);
  // As `Math.round`, which branches.
  for (let i = 0; i < values.length; i++) values[i] = Math.floor(vector[i] / scale + 0.5);
  return { values, scale };
}

/**
 * Long vectors of one length, kept in the kernel. Taking them against a single vector is bound by
 * memory, so bytes are several times quicker than floats.
 *
 * @example
 * const dotProducts = new QuantizedRows(vectors.map(quantize)).dot(query);
 */
export class QuantizedRows {
  private readonly columns: number;
  private readonly width: number;
  private readonly scales: Float64Array;

  constructor(private readonly rows: readonly QuantizedVector[]) {
    this.columns = rows.at(0)?.values.length ?? 0;
    this.width = roundUp(this.columns, PANEL);
    this.scales = new Float64Array(rows.map(({ scale }) => scale));
    if (rows.some(({ values }) => values.length !== this.columns)) {
      throw new RangeError('The rows differ in length.');
    }
  }

  /** Each row's dot product with `vector`. */
  dot(vector: Float32Array): Float32Array {
    const { rows, columns, width } = this;
    if (rows.length === 0) return new Float32Array(0);
    if (vector.length !== columns) {
      throw new RangeError(`Expected ${columns} values, not ${vector.length}.`);
    }
    const bytes = this.resident();
    const scratch = new Scratch();
    const [input, output] = [scratch.take(width), scratch.take(rows.length)];
    floatsAt(input, width).fill(0, columns).set(vector);
    kernel.dotRows(bytes, rows.length, width, input, output);
    return this.scaled(floatsAt(output, rows.length));
  }

  /** The sum of the rows, each times its weight. */
  combine(weights: Float32Array): Float32Array {
    const { rows, columns, width } = this;
    const bytes = this.resident();
    const scratch = new Scratch();
    const [input, output] = [scratch.copy(this.scaled(weights)), scratch.take(width)];
    floatsAt(output, width).fill(0);
    kernel.addRows(bytes, rows.length, width, input, output);
    return floatsAt(output, columns).slice();
  }

  private scaled(perRow: Float32Array): Float32Array {
    const { scales } = this;
    const scaled = new Float32Array(scales.length);
    for (let row = 0; row < scaled.length; row++) scaled[row] = perRow[row] * scales[row];
    return scaled;
  }

  private resident(): number {
    const { rows, width } = this;
    const words = (rows.length * width) / 4;
    return residentAddress(this, words, (scratch) => {
      const address = scratch.take(words);
      const bytes = new Int8Array(kernel.memory.buffer, address, 4 * words);
      // Padding may hold anything: `dot` meets it with zeros, and `combine` cuts it off.
      rows.forEach(({ values }, row) => bytes.set(values, row * width));
      return address;
    });
  }
}
