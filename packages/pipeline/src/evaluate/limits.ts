/** Evaluations past these are refused before any audio is read. */
export const EVALUATION_LIMITS = {
  /** Test clips times speakers. Every pair's score is kept, to be sorted. */
  comparisons: 50_000_000,
  /** Different enrolment sides in a trial list. Every thread holds all their models. */
  models: 10_000,
  clipSeconds: 600,
  speakersPerRecording: 1000,
} as const;
