// What comes before and after the FFT, in src/features/periodogram.ts and filter-bank.ts.

/**
 * Writes (x[n] - p x[n-1]) times `weights` as float64, where x is the samples less their mean, p is
 * `preemphasis` and x[-1] is x[0]. A zero follows the weights.
 */
export function window(
  samples: usize,
  length: usize,
  preemphasis: f64,
  weights: usize,
  out: usize,
): void {
  let even = f64x2.splat(0);
  let odd = even;
  const end = samples + length * 4;
  let at = samples;
  for (; at + 16 <= end; at += 16) {
    even = f64x2.add(even, widened(at));
    odd = f64x2.add(odd, widened(at + 8));
  }
  const pair = f64x2.add(even, odd);
  let sum = f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1);
  for (; at < end; at += 4) sum += <f64>load<f32>(at);
  const mean = f64x2.splat(sum / <f64>length);
  const p = f64x2.splat(preemphasis);
  let previous = f64x2.sub(f64x2.splat(<f64>load<f32>(samples)), mean);
  for (let i: usize = 0; i < length * 8; i += 16) {
    const centred = f64x2.sub(widened(samples + i / 2), mean);
    const emphasized = f64x2.sub(centred, f64x2.mul(p, f64x2.shuffle(previous, centred, 1, 2)));
    v128.store(out + i, f64x2.mul(emphasized, v128.load(weights + i)));
    previous = centred;
  }
}

/**
 * From Z, the transform of z[n] = (x[2n] + i x[2n+1]) / 2, to |X[k]|² for k from 0 to `half` = N/2.
 * With E and O the spectra of the even and odd samples and w = e^(-2πik/N), X[k] = E + wO and
 * X[N/2-k]* = E - wO. The parts of w are given from k = 1.
 */
export function unpackPower(z: usize, half: usize, cosines: usize, sines: usize, out: usize): void {
  const sum = load<f64>(z) + load<f64>(z, 8);
  const difference = load<f64>(z) - load<f64>(z, 8);
  store<f32>(out, <f32>(4 * sum * sum));
  store<f32>(out + half * 4, <f32>(4 * difference * difference));
  for (let k: usize = 1; k < half / 2; k += 2, cosines += 16, sines += 16) {
    const low = z + k * 16;
    const high = z + (half - k) * 16;
    const lowRe = reals(low, low + 16);
    const lowIm = imaginaries(low, low + 16);
    const highRe = reals(high, high - 16);
    const highIm = imaginaries(high, high - 16);
    const evenRe = f64x2.add(lowRe, highRe);
    const evenIm = f64x2.sub(lowIm, highIm);
    const oddRe = f64x2.add(lowIm, highIm);
    const oddIm = f64x2.sub(highRe, lowRe);
    const cos = v128.load(cosines);
    const sin = v128.load(sines);
    const turnedRe = f64x2.sub(f64x2.mul(oddRe, cos), f64x2.mul(oddIm, sin));
    const turnedIm = f64x2.add(f64x2.mul(oddRe, sin), f64x2.mul(oddIm, cos));
    const rising = squaredNorms(f64x2.add(evenRe, turnedRe), f64x2.add(evenIm, turnedIm));
    const falling = squaredNorms(f64x2.sub(evenRe, turnedRe), f64x2.sub(evenIm, turnedIm));
    v128.store64_lane(out + k * 4, rising, 0);
    v128.store32_lane(out + (half - k) * 4, falling, 0);
    v128.store32_lane(out + (half - k - 1) * 4, falling, 1);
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

function widened(pair: usize): v128 {
  return f64x2.promote_low_f32x4(v128.load64_zero(pair));
}

function reals(first: usize, second: usize): v128 {
  return v128.load64_lane(second, v128.load64_zero(first), 1);
}

function imaginaries(first: usize, second: usize): v128 {
  return reals(first + 8, second + 8);
}

function squaredNorms(re: v128, im: v128): v128 {
  return f32x4.demote_f64x2_zero(f64x2.add(f64x2.mul(re, re), f64x2.mul(im, im)));
}
