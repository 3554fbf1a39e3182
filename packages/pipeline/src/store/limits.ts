/** What a store refuses to go beyond. */
export const LIMITS = {
  /** Characters in a name. */
  nameLength: 200,
  /** Characters kept of a recording's label. */
  labelLength: 500,
  /** Stored audio per person, the short pauses within it included. */
  speechSecondsPerSpeaker: 1800,
  recordingsPerSpeaker: 5000,
  /** A saved conversation's transcript, waveform, turns or embeddings, each. */
  partBytes: 64 * 2 ** 20,
} as const;

/** The least speech that a person can be enrolled from. */
export const MIN_ENROLLMENT_SECONDS = 5;
/** The speech that enrolment asks for. */
export const WANTED_ENROLLMENT_SECONDS = 20;
