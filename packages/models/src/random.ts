import { selectRows, type Matrix } from './matrix.js';

/**
 * Repeatable random numbers: a counter stepped by the golden ratio, through a 32-bit mixer.
 *
 * @example
 * const random = new Random(1);
 * const die = 1 + random.below(6);
 */
export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = mix(seed);
  }

  /** From 0 up to, but never, 1. */
  uniform(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    return mix(this.state) / 2 ** 32;
  }

  /** A whole number from 0 up to, but never, `limit`. */
  below(limit: number): number {
    return Math.floor(this.uniform() * limit);
  }

  /** From the standard normal distribution, by the Box-Muller transform. */
  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }

  /** `count` different whole numbers below `limit`, or all of them, in random order. */
  sample(limit: number, count: number = limit): Uint32Array {
    const numbers = new Uint32Array(limit);
    for (let i = 0; i < limit; i++) numbers[i] = i;
    for (let i = 0; i < Math.min(count, limit); i++) {
      const other = i + this.below(limit - i);
      const chosen = numbers[other];
      numbers[other] = numbers[i];
      numbers[i] = chosen;
    }
    return numbers.slice(0, count);
  }
}

/**
 * The frames themselves if there are at most `count`, or else that many of them.
 *
 * @example
 * const some = subsample(frames, 1000, new Random(0));
 */
export function subsample(frames: Matrix, count: number, random: Random): Matrix {
  return frames.rows <= count ? frames : selectRows(frames, random.sample(frames.rows, count));
}

/** MurmurHash3's finaliser: every bit of the input reaches every bit of the output. */
function mix(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
  return (value ^ (value >>> 16)) >>> 0;
}
