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

const CONSTANT = 0;
const VERBATIM = 1;
const FIXED = 8;
const LINEAR = 32;
/** The polynomial predictors, by order. */
const FIXED_COEFFICIENTS = [[], [1], [2, -1], [3, -3, 1], [4, -6, 4, -1]].map((row) =>
  Float64Array.from(row),
);

function readPlain(reader: BitReader, bits: number, out: Float64Array): void {
  for (let i = 0; i < out.length; i++) out[i] = reader.signed(bits);
}

/** RFC 9639, section 9.2.7. Fills `out` from `order` on. */
function readResidual(reader: BitReader, order: number, out: Float64Array): void {
  const parameterBits = 4 + reader.unsigned(2);
  const size = out.length / 2 ** reader.unsigned(4);
  if (parameterBits > 5 || !Number.isInteger(size) || size < order) {
    throw new RangeError('Invalid residual');
  }
  for (let from = order, to = size; to <= out.length; from = to, to += size) {
    const parameter = reader.unsigned(parameterBits);
    const isEscaped = parameter === (1 << parameterBits) - 1;
    if (isEscaped) readPlain(reader, reader.unsigned(5), out.subarray(from, to));
    else reader.rice(parameter, out, from, to);
  }
}

/** Adds the prediction to each residual. The sums stay below 2^53, so they are exact. */
function predict(coefficients: Float64Array, shift: number, samples: Float64Array): void {
  const order = coefficients.length;
  const scale = 2 ** -shift;
  for (let i = order; i < samples.length; i++) {
    let sum = 0;
    // Oldest first, so that only the last step waits for the sample just made.
    for (let j = order - 1; j >= 0; j--) sum += coefficients[j] * samples[i - 1 - j];
    samples[i] += Math.floor(sum * scale);
  }
}

/** RFC 9639, section 9.2: one channel of one frame, as integers. */
export function readSubframe(reader: BitReader, depth: number, out: Float64Array): void {
  const type = reader.unsigned(7);
  const wastedBits = reader.unsigned(1) ? reader.unary() + 1 : 0;
  const bits = depth - wastedBits;
  const fixed = FIXED_COEFFICIENTS[type - FIXED];
  if (bits < 1) throw new RangeError('Invalid sample size');

  if (type === CONSTANT) {
    out.fill(reader.signed(bits));
  } else if (type === VERBATIM) {
    readPlain(reader, bits, out);
  } else if (fixed) {
    readPlain(reader, bits, out.subarray(0, fixed.length));
    readResidual(reader, fixed.length, out);
    predict(fixed, 0, out);
  } else if (type >= LINEAR && type < 2 * LINEAR) {
    const coefficients = new Float64Array(type - LINEAR + 1);
    readPlain(reader, bits, out.subarray(0, coefficients.length));
    const precision = reader.unsigned(4) + 1;
    const shift = reader.unsigned(5);
    readPlain(reader, precision, coefficients);
    readResidual(reader, coefficients.length, out);
    predict(coefficients, shift, out);
  } else {
    throw new RangeError('Invalid subframe type');
  }
  if (wastedBits === 0) return;
  const factor = 2 ** wastedBits;
  for (let i = 0; i < out.length; i++) out[i] *= factor;
}
