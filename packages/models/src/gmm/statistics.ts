/** What frames say about each component of a mixture, as plain data. γ is a frame's posterior. */
export interface GmmStatistics {
  readonly frames: number;
  /** Summed over the frames. */
  readonly logLikelihood: number;
  /** Per component, Σ γ. */
  readonly counts: Float64Array;
  /** Components by dimensions: Σ γ·(frame − the component's mean). */
  readonly sums: Float64Array;
  /** Σ γ·(frame − mean)(frame − mean)ᵀ, laid out like the covariances. Empty unless asked for. */
  readonly squares: Float64Array;
}

/** The statistics of two sets of frames together, both gathered alike by the same mixture. */
export function mergeStatistics(a: GmmStatistics, b: GmmStatistics): GmmStatistics {
  return {
    frames: a.frames + b.frames,
    logLikelihood: a.logLikelihood + b.logLikelihood,
    counts: add(a.counts, b.counts),
    sums: add(a.sums, b.sums),
    squares: add(a.squares, b.squares),
  };
}

function add(a: Float64Array, b: Float64Array): Float64Array {
  if (a.length !== b.length) throw new RangeError('Statistics of different shapes cannot merge.');
  const total = new Float64Array(a.length);
  for (let i = 0; i < total.length; i++) total[i] = a[i] + b[i];
  return total;
}
