import { checkCount, checkPositive } from './checks.js';

/** A first-order Markov chain, as plain data. Only transitions that were seen take up room. */
export interface MarkovChain {
  /** Per state, the log of its share of all visits. */
  readonly logFrequencies: Float32Array;
  /** Per state, the log of the probability that it leaves to be shared out by frequency. */
  readonly logBackoffs: Float32Array;
  /** The transitions seen from state j are those from `starts[j]` up to `starts[j + 1]`. */
  readonly starts: Uint32Array;
  /** Per transition, where it leads. */
  readonly targets: Uint32Array;
  readonly logProbabilities: Float32Array;
}

export interface MarkovChainOptions {
  readonly states: number;
  /**
   * Made-up transitions out of each state, shared by how often each target is visited. Towards 0,
   * probabilities become the counts' own ratios. 16 by default.
   */
  readonly smoothing?: number;
}

/** Made-up visits to each state, so that none is impossible. */
const PRIOR_VISITS = 0.5;

/**
 * Estimates P(k | j) = (count(j, k) + smoothing · frequency(k)) / (count(j) + smoothing).
 *
 * @example
 * const chain = trainMarkovChain([codes], { states: 256 });
 */
export function trainMarkovChain(
  sequences: readonly Uint32Array[],
  { states, smoothing = 16 }: MarkovChainOptions,
): MarkovChain {
  checkCount('states', states);
  checkPositive('smoothing', smoothing);
  const visits = new Float64Array(states).fill(PRIOR_VISITS);
  const departures = new Float64Array(states).fill(smoothing);
  const counts = Array.from({ length: states }, () => new Map<number, number>());
  for (const sequence of sequences) {
    sequence.forEach((state, step) => {
      checkState(state, states);
      visits[state]++;
      if (step === 0) return;
      const from = sequence[step - 1];
      departures[from]++;
      counts[from].set(state, (counts[from].get(state) ?? 0) + 1);
    });
  }
  const total = visits.reduce((sum, count) => sum + count, 0);
  const starts = new Uint32Array(states + 1);
  const targets: number[] = [];
  const logProbabilities: number[] = [];
  counts.forEach((row, from) => {
    // The commonest first, where a search finds them soonest.
    for (const [to, count] of [...row].sort((a, b) => b[1] - a[1])) {
      targets.push(to);
      logProbabilities.push(
        Math.log((count + (smoothing * visits[to]) / total) / departures[from]),
      );
    }
    starts[from + 1] = targets.length;
  });
  return {
    logFrequencies: Float32Array.from(visits, (count) => Math.log(count / total)),
    logBackoffs: Float32Array.from(departures, (count) => Math.log(smoothing / count)),
    starts,
    targets: new Uint32Array(targets),
    logProbabilities: new Float32Array(logProbabilities),
  };
}

/**
 * ln P(sequence). `previous` is the state before it, if it continues another sequence.
 *
 * @example
 * const perStep = chainLogLikelihood(chain, codes) / codes.length;
 */
export function chainLogLikelihood(
  chain: MarkovChain,
  sequence: Uint32Array,
  previous?: number,
): number {
  const states = chain.logFrequencies.length;
  if (previous !== undefined) checkState(previous, states);
  let sum = 0;
  for (let step = 0; step < sequence.length; step++) {
    const state = sequence[step];
    checkState(state, states);
    sum +=
      previous === undefined ? chain.logFrequencies[state] : logTransition(chain, previous, state);
    previous = state;
  }
  return sum;
}

function logTransition(chain: MarkovChain, from: number, to: number): number {
  for (let at = chain.starts[from]; at < chain.starts[from + 1]; at++) {
    if (chain.targets[at] === to) return chain.logProbabilities[at];
  }
  return chain.logBackoffs[from] + chain.logFrequencies[to];
}

function checkState(state: number, states: number): void {
  if (!(state >= 0 && state < states)) {
    throw new RangeError(`No state ${state} in a chain of ${states}.`);
  }
}
