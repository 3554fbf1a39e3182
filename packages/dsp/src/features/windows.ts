/** The constant term of each raised cosine. */
const PEDESTALS = { hann: 0.5, hamming: 0.54 } as const;

export type WindowName = keyof typeof PEDESTALS;

/** The periodic form of the window, as in SciPy and librosa. */
export function windowOf(name: WindowName, length: number): Float64Array {
  const pedestal = PEDESTALS[name];
  return new Float64Array(length).map(
    (_, n) => pedestal - (1 - pedestal) * Math.cos((2 * Math.PI * n) / length),
  );
}
