const raisedCosine = (pedestal: number, turns: number): number =>
  pedestal - (1 - pedestal) * Math.cos(2 * Math.PI * turns);

/** Hann and Hamming are periodic, as in SciPy and librosa. Povey's is symmetric, as in Kaldi. */
const WINDOWS = {
  hann: (n: number, length: number) => raisedCosine(0.5, n / length),
  hamming: (n: number, length: number) => raisedCosine(0.54, n / length),
  povey: (n: number, length: number) => raisedCosine(0.5, n / (length - 1)) ** 0.85,
};

export type WindowName = keyof typeof WINDOWS;

export function windowOf(name: WindowName, length: number): Float64Array {
  return new Float64Array(length).map((_, n) => WINDOWS[name](n, length));
}
