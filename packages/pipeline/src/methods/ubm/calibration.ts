/** ln p(inputs | the candidate) / p(inputs | a stranger) = bias + weights · inputs. */
export interface LinearRatio {
  readonly bias: number;
  readonly weights: readonly number[];
}

/** Learnt on speakers whom the rest of the background had not heard. */
export interface Calibration {
  /** Over `clipInputs`. */
  readonly clip: LinearRatio;
  /** Over `glimpseInputs`, per frame. */
  readonly glimpse: LinearRatio;
}

/** One clip against one candidate. */
export interface Trial {
  readonly score: number;
  readonly clipSeconds: number;
  readonly enrolledSeconds: number;
  /** How many other candidates there are, and the sum of their scores. */
  readonly others: number;
  readonly othersTotal: number;
}

/** More speech than the calibration has seen makes nothing surer. */
const MOST_SECONDS = 30;
/** With this many other candidates, their mean score is half believed. */
const HALF_CROWD = 2;

/**
 * Scores grow with the length of both sides. They also grow for everyone who shares a language or
 * a microphone that the background lacks, which the other candidates' scores give away.
 */
export function clipInputs(trial: Trial): number[] {
  const { score, others, othersTotal } = trial;
  const clip = brevity(trial.clipSeconds);
  const enrolled = brevity(trial.enrolledSeconds);
  const crowd = othersTotal / (others + HALF_CROWD);
  const solitude = HALF_CROWD / (others + HALF_CROWD);
  const lengths = [1, clip, enrolled];
  return [
    ...lengths.map((x) => x * score),
    ...lengths.map((x) => x * crowd),
    clip,
    enrolled,
    solitude,
  ];
}

/** Commonness is left out: any offset per candidate adds up over a turn, and outweighs the voice. */
export function glimpseInputs(cosine: number): number[] {
  return [cosine];
}

export function logRatio({ bias, weights }: LinearRatio, inputs: readonly number[]): number {
  return inputs.reduce((sum, input, i) => sum + input * weights[i], bias);
}

const brevity = (seconds: number): number => 1 / Math.sqrt(1 + Math.min(seconds, MOST_SECONDS));
