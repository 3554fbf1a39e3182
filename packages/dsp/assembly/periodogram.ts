// Power spectra of two frames at once, in float64, for src/features/spectrogram.ts. Each lane of a vector
// belongs to one frame, so every step is the scalar algorithm and needs no shuffles.

/** Bytes in a vector, and in a complex number, which is a vector of each part. */
const REAL: usize = 16;
const COMPLEX: usize = 32;

/**
 * Writes (x[n] - p x[n-1]) times `weights`, then zeros up to `size`, for two frames of float32 that
 * are `hop` samples apart. x is a frame less its mean, p is `preemphasis` and x[-1] is x[0].
 */
export function window(
  samples: usize,
  hop: usize,
  length: usize,
  size: usize,
  preemphasis: f64,
  weights: usize,
  out: usize,
): void {
  const end = out + length * REAL;
  let even = f64x2.splat(0);
  let odd = even;
  // Frames of an odd length get a sample too many, which is left out of the sum.
  for (let at = out; at < end; at += 2 * REAL, samples += 8) {
    const pairs = f32x4.shuffle(
      v128.load64_zero(samples),
      v128.load64_zero(samples + hop * 4),
      0,
      4,
      1,
      5,
    );
    const first = f64x2.promote_low_f32x4(pairs);
    const second = f64x2.promote_low_f32x4(f64x2.shuffle(pairs, pairs, 1, 1));
    put(at, first, second);
    even = f64x2.add(even, first);
    if (at + REAL < end) odd = f64x2.add(odd, second);
  }
  const mean = f64x2.div(f64x2.add(even, odd), f64x2.splat(<f64>length));
  const p = f64x2.splat(preemphasis);
  let previous = f64x2.sub(v128.load(out), mean);
  for (let at = out; at < end; at += REAL, weights += 8) {
    const centred = f64x2.sub(v128.load(at), mean);
    const emphasized = f64x2.sub(centred, f64x2.mul(p, previous));
    v128.store(at, f64x2.mul(emphasized, v128.load64_splat(weights)));
    previous = centred;
  }
  for (let at = end; at < out + size * REAL; at += REAL) v128.store(at, f64x2.splat(0));
}

/**
 * The FFT of `count` complex numbers in place, by decimation in frequency, which leaves them in
 * bit-reversed order. `twiddles` holds both parts of w^k = e^(-πik/count), for k from 0.
 */
export function fft(z: usize, count: usize, twiddles: usize): void {
  const end = z + count * COMPLEX;
  let span = count;
  for (let stride: usize = 32; span >= 4; span /= 4, stride *= 4) {
    const quarter = (span / 4) * COMPLEX;
    for (let block = z; block < end; block += 4 * quarter) {
      for (let a = block, turn: usize = 0; a < block + quarter; a += COMPLEX, turn += stride) {
        const b = a + quarter;
        const c = b + quarter;
        const d = c + quarter;
        const acRe = f64x2.add(re(a), re(c));
        const acIm = f64x2.add(im(a), im(c));
        const caRe = f64x2.sub(re(a), re(c));
        const caIm = f64x2.sub(im(a), im(c));
        const bdRe = f64x2.add(re(b), re(d));
        const bdIm = f64x2.add(im(b), im(d));
        const dbRe = f64x2.sub(re(b), re(d));
        const dbIm = f64x2.sub(im(b), im(d));
        put(a, f64x2.add(acRe, bdRe), f64x2.add(acIm, bdIm));
        putTurned(b, f64x2.sub(acRe, bdRe), f64x2.sub(acIm, bdIm), twiddles, 2 * turn);
        putTurned(c, f64x2.add(caRe, dbIm), f64x2.sub(caIm, dbRe), twiddles, turn);
        putTurned(d, f64x2.sub(caRe, dbIm), f64x2.add(caIm, dbRe), twiddles, 3 * turn);
      }
    }
  }
  for (let a = z; span === 2 && a < end; a += 2 * COMPLEX) {
    const b = a + COMPLEX;
    const sumRe = f64x2.add(re(a), re(b));
    const sumIm = f64x2.add(im(a), im(b));
    put(b, f64x2.sub(re(a), re(b)), f64x2.sub(im(a), im(b)));
    put(a, sumRe, sumIm);
  }
}

/**
 * From Z, the `fft` of z[n] = (x[2n] + i x[2n+1]) / 2, to two float32 rows of |X[k]|² for k from 0 to
 * `count`. With E and O the spectra of the even and odd samples, X[k] = E + w^k O and
 * X[count-k]* = E - w^k O. `places` says where Z[k] stands, also for k = `count`.
 */
export function unpackPower(
  z: usize,
  count: usize,
  twiddles: usize,
  places: usize,
  out: usize,
): void {
  const rowBytes = (count + 1) * 4;
  for (let k: usize = 0; k <= count / 2; k++) {
    const low = z + <usize>load<u32>(places + k * 4) * COMPLEX;
    const high = z + <usize>load<u32>(places + (count - k) * 4) * COMPLEX;
    const evenRe = f64x2.add(re(low), re(high));
    const evenIm = f64x2.sub(im(low), im(high));
    const oddRe = f64x2.add(im(low), im(high));
    const oddIm = f64x2.sub(re(high), re(low));
    const cos = v128.load64_splat(twiddles + k * 16);
    const sin = v128.load64_splat(twiddles + k * 16, 8);
    const turnedRe = f64x2.sub(f64x2.mul(oddRe, cos), f64x2.mul(oddIm, sin));
    const turnedIm = f64x2.add(f64x2.mul(oddRe, sin), f64x2.mul(oddIm, cos));
    const mirror = out + (count - k) * 4;
    putPower(out + k * 4, rowBytes, f64x2.add(evenRe, turnedRe), f64x2.add(evenIm, turnedIm));
    putPower(mirror, rowBytes, f64x2.sub(evenRe, turnedRe), f64x2.sub(evenIm, turnedIm));
  }
}

function re(z: usize): v128 {
  return v128.load(z);
}

function im(z: usize): v128 {
  return v128.load(z, 16);
}

function put(z: usize, real: v128, imaginary: v128): void {
  v128.store(z, real);
  v128.store(z, imaginary, 16);
}

function putTurned(z: usize, real: v128, imaginary: v128, twiddles: usize, turn: usize): void {
  if (turn === 0) return put(z, real, imaginary);
  const cos = v128.load64_splat(twiddles + turn);
  const sin = v128.load64_splat(twiddles + turn, 8);
  put(
    z,
    f64x2.sub(f64x2.mul(real, cos), f64x2.mul(imaginary, sin)),
    f64x2.add(f64x2.mul(real, sin), f64x2.mul(imaginary, cos)),
  );
}

function putPower(out: usize, rowBytes: usize, real: v128, imaginary: v128): void {
  const power = f32x4.demote_f64x2_zero(
    f64x2.add(f64x2.mul(real, real), f64x2.mul(imaginary, imaginary)),
  );
  v128.store32_lane(out, power, 0);
  v128.store32_lane(out + rowBytes, power, 1);
}
