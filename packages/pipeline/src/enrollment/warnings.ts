import { LIMITS } from '../store/limits.js';
import type { Flaw } from './quality.js';

export interface Warning {
  readonly code: Flaw | 'sounds-like' | 'truncated';
  readonly message: string;
}

const LISTED_LABELS = 3;

const ADVICE: Record<Flaw, string> = {
  clipped: 'Lower the input level, or move back from the microphone.',
  noisy: 'A quieter place or a closer microphone will do better.',
};

export const TRUNCATED: Warning = {
  code: 'truncated',
  message:
    `Some speech was left out: a store keeps ${LIMITS.speechSecondsPerSpeaker / 60} minutes ` +
    `and ${LIMITS.recordingsPerSpeaker} recordings per person, which is plenty.`,
};

export function soundsLike(other: string): Warning {
  return {
    code: 'sounds-like',
    message: `This sounds like "${other}", who is already enrolled. Is it the same person?`,
  };
}

/** One warning per kind of flaw, however many recordings have it. */
export function flawWarnings(
  recordings: readonly { label: string | null; flaws: readonly Flaw[] }[],
): Warning[] {
  return (['clipped', 'noisy'] as const).flatMap((code) => {
    const flawed = recordings.filter(({ flaws }) => flaws.includes(code));
    if (flawed.length === 0) return [];
    const labels = flawed.flatMap(({ label }) => label ?? []);
    if (labels.length > LISTED_LABELS) labels.splice(LISTED_LABELS, Infinity, '…');
    const subject = flawed.length === 1 ? 'A recording is' : `${flawed.length} recordings are`;
    const which = labels.length > 0 ? ` (${labels.join(', ')})` : '';
    return { code, message: `${subject} ${code}${which}. ${ADVICE[code]}` };
  });
}
