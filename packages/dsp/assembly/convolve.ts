// The inner loop of src/audio/resampling/filter.ts.

function product(samples: usize, coefficients: usize): v128 {
  return f32x4.mul(v128.load(samples), v128.load(coefficients));
}

/**
 * Writes `count` outputs, each `down / up` inputs after the last and the first `offset / up` after
 * `input`. Memory starts with `phases` rows of `taps` coefficients; `taps` is a multiple of 16.
 */
export function convolve(
  input: usize,
  output: usize,
  count: u32,
  taps: u32,
  phases: u32,
  up: u32,
  down: u32,
  offset: u32,
): void {
  const rowBytes = taps * 4;
  const wholeStep = (down / up) * 4;
  const partStep = down % up;
  for (let n: u32 = 0; n < count; n++) {
    const row = (phases == up ? offset : (offset * phases) / up) * rowBytes;
    let even = f32x4.splat(0);
    let odd = f32x4.splat(0);
    for (let tap: u32 = 0; tap < rowBytes; tap += 64) {
      const x = input + tap;
      const h = row + tap;
      even = f32x4.add(even, f32x4.add(product(x, h), product(x + 16, h + 16)));
      odd = f32x4.add(odd, f32x4.add(product(x + 32, h + 32), product(x + 48, h + 48)));
    }
    const sum = f32x4.add(even, odd);
    const low = f32x4.extract_lane(sum, 0) + f32x4.extract_lane(sum, 1);
    store<f32>(output + n * 4, low + f32x4.extract_lane(sum, 2) + f32x4.extract_lane(sum, 3));

    input += wholeStep;
    offset += partStep;
    if (offset >= up) {
      offset -= up;
      input += 4;
    }
  }
}
