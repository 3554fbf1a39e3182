// Matrices of signed bytes, whose rows are `width` bytes long, a multiple of 16.
import { addProduct } from './product';

/**
 * Per row, its dot product with `width` float32 values. They are first rounded to 16 bits in place,
 * with as many steps as cannot overflow a lane's 32-bit sum. Writes up to three values past its end.
 */
export function dotRows(bytes: usize, rows: usize, width: usize, vector: usize, out: usize): void {
  const step = greatestMagnitude(vector, width) / min<f32>(32767, 6e7 / <f32>width);
  const scale = f32x4.splat(step > 0 ? 1 / step : 0);
  for (let i: usize = 0; i < width; i += 8) {
    const low = wholeNumbers(v128.load(vector + i * 4), scale);
    const high = wholeNumbers(v128.load(vector + i * 4, 16), scale);
    v128.store(vector + i * 2, i16x8.narrow_i32x4_s(low, high));
  }
  // Four rows share each load of the vector. The last row stands in for those past the end.
  const last = bytes + (rows - 1) * width;
  for (let first = bytes; first <= last; first += 4 * width, out += 16) {
    const second = min(first + width, last);
    const third = min(second + width, last);
    const fourth = min(third + width, last);
    let a = i32x4.splat(0);
    let b = a;
    let c = a;
    let d = a;
    for (let i: usize = 0; i < width; i += 16) {
      const low = v128.load(vector + i * 2);
      const high = v128.load(vector + i * 2, 16);
      a = i32x4.add(a, products(first + i, low, high));
      b = i32x4.add(b, products(second + i, low, high));
      c = i32x4.add(c, products(third + i, low, high));
      d = i32x4.add(d, products(fourth + i, low, high));
    }
    const sums = f32x4(sumOfLanes(a), sumOfLanes(b), sumOfLanes(c), sumOfLanes(d));
    v128.store(out, f32x4.mul(sums, f32x4.splat(step)));
  }
}

/** Sixteen bytes times sixteen 16-bit values, summed into four lanes. */
function products(bytes: usize, low: v128, high: v128): v128 {
  return i32x4.add(
    i32x4.dot_i16x8_s(v128.load8x8_s(bytes), low),
    i32x4.dot_i16x8_s(v128.load8x8_s(bytes, 8), high),
  );
}

/** Adds each row, times its weight, to the `width` float32 values at `out`. */
export function addRows(bytes: usize, rows: usize, width: usize, weights: usize, out: usize): void {
  for (let row: usize = 0; row < rows; row++) {
    const weight = v128.load32_splat(weights + row * 4);
    for (let at = out; at < out + width * 4; at += 32, bytes += 8) {
      const eight = v128.load8x8_s(bytes);
      const low = f32x4.convert_i32x4_s(i32x4.extend_low_i16x8_s(eight));
      const high = f32x4.convert_i32x4_s(i32x4.extend_high_i16x8_s(eight));
      v128.store(at, addProduct(v128.load(at), weight, low));
      v128.store(at, addProduct(v128.load(at, 16), weight, high), 16);
    }
  }
}

function greatestMagnitude(values: usize, count: usize): f32 {
  let peak = f32x4.splat(0);
  for (let at = values; at < values + count * 4; at += 16) {
    peak = f32x4.pmax(peak, f32x4.abs(v128.load(at)));
  }
  const low = max(f32x4.extract_lane(peak, 0), f32x4.extract_lane(peak, 1));
  return max(low, max(f32x4.extract_lane(peak, 2), f32x4.extract_lane(peak, 3)));
}

function wholeNumbers(values: v128, scale: v128): v128 {
  return i32x4.trunc_sat_f32x4_s(f32x4.nearest(f32x4.mul(values, scale)));
}

function sumOfLanes(wholes: v128): f32 {
  const v = f32x4.convert_i32x4_s(wholes);
  const low = f32x4.extract_lane(v, 0) + f32x4.extract_lane(v, 1);
  return low + f32x4.extract_lane(v, 2) + f32x4.extract_lane(v, 3);
}
