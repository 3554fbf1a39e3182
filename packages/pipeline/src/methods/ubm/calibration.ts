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
  readonly clipCommonness: number;
  readonly enrolledCommonness: number;
}

/** More speech than the calibration has seen makes nothing surer. */
const MOST_SECONDS = 30;
/** With this many other candidates, what their scores show is half believed. */
const HALF_CROWD = 2;

/**
 * Per trial of one clip, what its log ratio depends on. Scores grow with the length of both sides.
 * They also grow for everyone who shares a language or a room that the background lacks, which the
 * scores of the other candidates give away. With few of those, commonness has to stand in for them.
 */
export function clipInputs(trials: readonly Trial[]): number[][] {
  const solitude = HALF_CROWD / (trials.length - 1 + HALF_CROWD);
  const rivalsOf = rivals(trials);
  return trials.map(
    ({ score, clipSeconds, enrolledSeconds, clipCommonness, enrolledCommonness }) => {
      const clip = brevity(clipSeconds);
      const enrolled = brevity(enrolledSeconds);
      const crowd = (1 - solitude) * rivalsOf(score);
      return [
        score,
        score * clip,
        score * enrolled,
        score * solitude,
        clip,
        enrolled,
        crowd,
        solitude,
        clipCommonness,
        enrolledCommonness,
        solitude * clipCommonness,
        solitude * enrolledCommonness,
      ];
    },
  );
}

/** From a candidate's score to the mean score of the better half of the others. */
function rivals(trials: readonly Trial[]): (score: number) => number {
  const count = trials.length >> 1;
  const best = new Float64Array(trials.map(({ score }) => score)).sort().subarray(-count - 1);
  const total = best.reduce((sum, score) => sum + score, 0);
  return (score) => (count > 0 ? (total - Math.max(score, best[0])) / count : 0);
}

/** Commonness is left out: any offset per candidate adds up over a turn, and outweighs the voice. */
export function glimpseInputs(cosine: number): number[] {
  return [cosine];
}

export function logRatio({ bias, weights }: LinearRatio, inputs: readonly number[]): number {
  let sum = bias;
  for (let i = 0; i < inputs.length; i++) sum += inputs[i] * weights[i];
  return sum;
}

const brevity = (seconds: number): number => 1 / Math.sqrt(1 + Math.min(seconds, MOST_SECONDS));
