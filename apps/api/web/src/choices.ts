import type { MethodName } from '@whospoke/pipeline';
import type { SpeakerSummary, TrackChoices } from './api.js';

export const OTHER_VOICES = {
  unknown: 'Mark them as unknown',
  apart: 'Tell them apart (files only)',
  none: 'Nobody else speaks',
};

/** What the user has set in the sidebar. */
export interface Choices {
  readonly method: MethodName;
  /** Kept by exclusion, so that a new voice takes part. */
  readonly absent: readonly string[];
  readonly others: keyof typeof OTHER_VOICES;
}

/** How to find out who spoke when. */
export interface Plan {
  readonly kind: 'track' | 'diarize';
  readonly query: TrackChoices;
  readonly participants: readonly SpeakerSummary[];
}

export function planOf(
  { method, absent, others }: Choices,
  enrolled: readonly SpeakerSummary[],
): Plan {
  const participants = enrolled.filter(({ speaker }) => !absent.includes(speaker));
  const speakers =
    participants.length < enrolled.length ? participants.map(({ speaker }) => speaker) : undefined;
  return participants.length === 0 || others === 'apart'
    ? { kind: 'diarize', query: { method, speakers }, participants }
    : { kind: 'track', query: { method, speakers, closedSet: others === 'none' }, participants };
}
