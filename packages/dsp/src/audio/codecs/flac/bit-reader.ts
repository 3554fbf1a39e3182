import { viewOf } from '../../bytes/fields.js';

/** A 32-bit load at any byte holds at least this many bits from any position in that byte. */
const WINDOW_BITS = 25;

/** Reads bits, most significant first. Reading past the end throws a `RangeError`. */
export class BitReader {
  private readonly view: DataView;
  position = 0;

  constructor(bytes: Uint8Array) {
    const padded = new Uint8Array(bytes.length + 3);
    padded.set(bytes);
    this.view = viewOf(padded);
  }

  unsigned(bits: number): number {
    if (bits > WINDOW_BITS) return this.unsigned(bits - 16) * 2 ** 16 + this.unsigned(16);
    // Two shifts, since one by 32 would shift by nothing.
    const value = (this.window() >>> 1) >>> (31 - bits);
    this.position += bits;
    return value;
  }

  signed(bits: number): number {
    const value = this.unsigned(bits);
    if (bits <= WINDOW_BITS) return (value << (32 - bits)) >> (32 - bits);
    return value < 2 ** (bits - 1) ? value : value - 2 ** bits;
  }

  /** Counts the zeros before the next one. */
  unary(): number {
    const start = this.position;
    while (this.window() === 0) this.position += WINDOW_BITS;
    this.position += Math.clz32(this.window()) + 1;
    return this.position - start - 1;
  }

  /** Fills `out[from..to)` with Rice codes: a unary quotient, then `parameter` bits, zigzagged. */
  rice(parameter: number, out: Float64Array, from: number, to: number): void {
    for (let i = from; i < to; i++) {
      const window = this.window();
      const zeros = Math.clz32(window);
      let folded;
      if (zeros + 1 + parameter <= WINDOW_BITS) {
        folded = (zeros << parameter) | (((window << zeros) & 0x7fffffff) >>> (31 - parameter));
        this.position += zeros + 1 + parameter;
      } else {
        folded = (this.unary() << parameter) | this.unsigned(parameter);
      }
      out[i] = (folded >>> 1) ^ -(folded & 1);
    }
  }

  private window(): number {
    return this.view.getInt32(this.position >>> 3) << (this.position & 7);
  }
}
