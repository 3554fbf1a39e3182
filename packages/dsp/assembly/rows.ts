// Rows of float32. Each function may write up to three values past the end of its output.

/** Writes each row from the third on, followed by its slope over five rows. */
export function slopes(input: usize, rows: usize, columns: usize, out: usize): void {
  const bytes = columns * 4;
  for (let row: usize = 0; row < rows; row++, input += bytes, out += 2 * bytes) {
    for (let i: usize = 0; i < bytes; i += 16) {
      v128.store(out + i, v128.load(input + 2 * bytes + i));
    }
    for (let i: usize = 0; i < bytes; i += 16) {
      const at = input + i;
      const near = f32x4.sub(v128.load(at + 3 * bytes), v128.load(at + bytes));
      const far = f32x4.sub(v128.load(at + 4 * bytes), v128.load(at));
      const slope = f32x4.div(f32x4.add(near, f32x4.add(far, far)), f32x4.splat(10));
      v128.store(out + bytes + i, slope);
    }
  }
}

/** Writes the eighth root of each value times its column's weight and its row's gain. */
export function eighthRoots(
  input: usize,
  rows: usize,
  columns: usize,
  weights: usize,
  gains: usize,
  out: usize,
): void {
  const bytes = columns * 4;
  for (let row: usize = 0; row < rows; row++, input += bytes, out += bytes) {
    const gain = v128.load32_splat(gains + row * 4);
    for (let i: usize = 0; i < bytes; i += 16) {
      const share = f32x4.mul(f32x4.mul(v128.load(input + i), v128.load(weights + i)), gain);
      v128.store(out + i, f32x4.sqrt(f32x4.sqrt(f32x4.sqrt(share))));
    }
  }
}

/**
 * Applies filters four at a time. Each such group has a span, which is its first bin and its end,
 * an even number of bins later; and for each of those bins, four weights.
 */
export function filter(
  power: usize,
  groups: usize,
  spans: usize,
  weights: usize,
  out: usize,
): void {
  for (const last = spans + groups * 8; spans < last; spans += 8, out += 16) {
    const end = power + load<u32>(spans, 4) * 4;
    let even = f32x4.splat(0);
    let odd = even;
    for (let at = power + load<u32>(spans) * 4; at < end; at += 8, weights += 32) {
      even = f32x4.add(even, f32x4.mul(v128.load32_splat(at), v128.load(weights)));
      odd = f32x4.add(odd, f32x4.mul(v128.load32_splat(at, 4), v128.load(weights, 16)));
    }
    v128.store(out, f32x4.add(even, odd));
  }
}
