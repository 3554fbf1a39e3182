import type { Method, Scorer } from '../methods/method.js';

/** Candidates, ready to be compared with speech. Scores come in the order of `names`. */
export interface Roster {
  readonly method: Method;
  readonly names: readonly string[];
  readonly scorer: Scorer;
}
