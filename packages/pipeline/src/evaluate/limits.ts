import { WhospokeError } from '../errors.js';

/** Evaluations past these are refused before any audio is read. */
export const EVALUATION_LIMITS = {
  /** Test clips times speakers. Every pair's score is kept, to be sorted. */
  comparisons: 50_000_000,
  /** Different enrolment sides in a trial list. Every thread holds all their models. */
  models: 10_000,
  clipSeconds: 600,
  voicesPerRecording: 1000,
} as const;

/** Checks an option, if it is given. */
export function checkRange(
  what: string,
  value: number | undefined,
  least: number,
  most = Infinity,
): void {
  if (value === undefined || (value >= least && value <= most)) return;
  const range = most === Infinity ? `at least ${least}` : `from ${least} to ${most}`;
  throw new WhospokeError('invalid-argument', `${what} must be ${range}, not ${value}.`);
}
