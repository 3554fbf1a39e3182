/** How many of the ascending `values` come before the first for which `isPast` holds. */
export function countUntil(values: Float32Array, isPast: (value: number) => boolean): number {
  let low = 0;
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isPast(values[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** A value per trial, for true claims and for false ones. -Infinity is never accepted. */
export interface TrialValues {
  readonly targets: Float32Array;
  readonly nontargets: Float32Array;
}

export interface ErrorRates {
  /** The share of false claims accepted. */
  readonly falseAccepts: number;
  /** The share of true claims rejected. */
  readonly misses: number;
}

export function sorted({ targets, nontargets }: TrialValues): TrialValues {
  return { targets: targets.toSorted(), nontargets: nontargets.toSorted() };
}

/** The errors of a rule that accepts every one of the sorted values from some point on. */
export function errorRates(
  { targets, nontargets }: TrialValues,
  accepts: (value: number) => boolean,
): ErrorRates {
  return {
    falseAccepts: (nontargets.length - countUntil(nontargets, accepts)) / nontargets.length,
    misses: countUntil(targets, accepts) / targets.length,
  };
}
