import { addProduct } from './product';

/** Below this `exp` gives 0, which keeps slow denormal numbers out of later arithmetic. */
const LEAST_EXPONENT: f32 = -40;

/**
 * Turns each row into `termCount` terms: 1, then x = row − origin, then x's squares if that fills
 * the count, or else the products x[i]·x[j] for j ≥ i. Writes up to three values past its end.
 */
export function expand(
  source: usize,
  rows: usize,
  dimensions: usize,
  origin: usize,
  termCount: usize,
  out: usize,
): void {
  const bytes = dimensions * 4;
  for (let row: usize = 0; row < rows; row++, source += bytes, out += termCount * 4) {
    store<f32>(out, 1);
    const x = out + 4;
    for (let i: usize = 0; i < bytes; i += 16) {
      v128.store(x + i, f32x4.sub(v128.load(source + i), v128.load(origin + i)));
    }
    let to = x + bytes;
    if (termCount == 1 + 2 * dimensions) {
      for (let i: usize = 0; i < bytes; i += 16) {
        const value = f32x4.sub(v128.load(source + i), v128.load(origin + i));
        v128.store(to + i, f32x4.mul(value, value));
      }
    } else if (termCount > 1 + dimensions) {
      for (let i: usize = 0; i < bytes; to += bytes - i, i += 4) {
        const factor = v128.load32_splat(x + i);
        for (let j = i; j < bytes; j += 16) {
          v128.store(to + j - i, f32x4.mul(factor, v128.load(x + j)));
        }
      }
    }
  }
}

/**
 * Cuts each row at the columns in `ends` (multiples of 4, as float32). Replaces each group by its softmax, and
 * writes its log-sum-exp to `out`, which is rows × groups.
 */
export function softmax(
  values: usize,
  rows: usize,
  stride: usize,
  ends: usize,
  groups: usize,
  out: usize,
): void {
  for (let row: usize = 0; row < rows; row++, values += stride * 4) {
    let start = values;
    for (let group: usize = 0; group < groups; group++, out += 4) {
      const end = values + <usize>load<f32>(ends + group * 4) * 4;
      const peak = maximum(start, end);
      let total = f32x4.splat(0);
      for (let at = start; at < end; at += 16) {
        const term = exp(f32x4.sub(v128.load(at), peak));
        v128.store(at, term);
        total = f32x4.add(total, term);
      }
      total = f32x4.add(total, swapHalves(total));
      total = f32x4.add(total, swapNeighbours(total));
      const scale = f32x4.div(f32x4.splat(1), total);
      for (; start < end; start += 16) v128.store(start, f32x4.mul(v128.load(start), scale));
      store<f32>(out, f32x4.extract_lane(peak, 0) + Mathf.log(f32x4.extract_lane(total, 0)));
    }
  }
}

/** Writes, as a uint32 per row, where the greatest of its first `count` (a multiple of 4) lies. */
export function argmax(values: usize, rows: usize, stride: usize, count: usize, out: usize): void {
  for (let row: usize = 0; row < rows; row++, values += stride * 4, out += 4) {
    const peak = maximum(values, values + count * 4);
    let column: usize = 0;
    let lanes = 0;
    for (; column < count && !lanes; column += 4) {
      lanes = i32x4.bitmask(f32x4.eq(v128.load(values + column * 4), peak));
    }
    store<u32>(out, lanes ? column - 4 + ctz(lanes) : 0);
  }
}

/**
 * For each of `count` components, adds its posterior times the first `kept` (an even number) terms
 * of each row to its row of `sums`, in float64. `wide` is room for `kept` float64 values.
 * Posteriors up to `least` are left out. Most are, which makes float64 cheap.
 */
export function accumulate(
  posteriors: usize,
  rows: usize,
  stride: usize,
  count: usize,
  terms: usize,
  termCount: usize,
  kept: usize,
  wide: usize,
  sums: usize,
  least: f32,
): void {
  const bytes = kept * 8;
  for (let row: usize = 0; row < rows; row++, posteriors += stride * 4, terms += termCount * 4) {
    for (let i: usize = 0; i < bytes; i += 16) {
      v128.store(wide + i, f64x2.promote_low_f32x4(v128.load64_zero(terms + i / 2)));
    }
    for (let first: usize = 0; first < count; first += 32) {
      for (let lanes = significant(posteriors, first, count, least); lanes; lanes &= lanes - 1) {
        const component = first + ctz(lanes);
        const weight = f64x2.splat(load<f32>(posteriors + component * 4));
        const to = sums + component * bytes;
        for (let i: usize = 0; i < bytes; i += 16) {
          v128.store(to + i, f64x2.add(v128.load(to + i), f64x2.mul(weight, v128.load(wide + i))));
        }
      }
    }
  }
}

/** One bit for each of up to 32 posteriors, so that skipping the small ones takes no branches. */
function significant(posteriors: usize, first: usize, count: usize, least: f32): u32 {
  let lanes: u32 = 0;
  for (let i: usize = 0; i < min<usize>(32, count - first); i += 4) {
    const four = v128.load(posteriors + (first + i) * 4);
    lanes |= i32x4.bitmask(f32x4.gt(four, f32x4.splat(least))) << (<i32>i);
  }
  return lanes;
}

/** The greatest value between two addresses, in all four lanes. */
function maximum(start: usize, end: usize): v128 {
  let peak = v128.load(start);
  for (let at = start + 16; at < end; at += 16) peak = f32x4.pmax(peak, v128.load(at));
  peak = f32x4.pmax(peak, swapHalves(peak));
  return f32x4.pmax(peak, swapNeighbours(peak));
}

function swapHalves(v: v128): v128 {
  return v128.shuffle<f32>(v, v, 2, 3, 0, 1);
}

function swapNeighbours(v: v128): v128 {
  return v128.shuffle<f32>(v, v, 1, 0, 3, 2);
}

/** eˣ for x ≤ 0, as 2ⁿ·eʳ with |r| ≤ ½ ln 2, where six Taylor terms leave an error of 2·10⁻⁷. */
function exp(x: v128): v128 {
  const least = f32x4.splat(LEAST_EXPONENT);
  const bounded = f32x4.pmax(x, least);
  // Adding 1.5·2²³ rounds to a whole number, and leaves it in the low bits. 127 is the exponent bias.
  const rounder = f32x4.splat(12582912 + 127);
  const biased = addProduct(rounder, bounded, f32x4.splat(Mathf.LOG2E));
  const r = addProduct(bounded, f32x4.sub(biased, rounder), f32x4.splat(-Mathf.LN2));
  let series = addProduct(f32x4.splat(1.0 / 120), r, f32x4.splat(1.0 / 720));
  series = addProduct(f32x4.splat(1.0 / 24), r, series);
  series = addProduct(f32x4.splat(1.0 / 6), r, series);
  series = addProduct(f32x4.splat(0.5), r, series);
  series = addProduct(f32x4.splat(1), r, series);
  series = addProduct(f32x4.splat(1), r, series);
  return v128.and(f32x4.mul(series, i32x4.shl(biased, 23)), f32x4.gt(x, least));
}
