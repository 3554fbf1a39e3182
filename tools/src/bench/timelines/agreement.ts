import type { Turn } from '@whospoke/pipeline';

export const secondsOf = (turns: readonly Turn[]): number =>
  turns.reduce((sum, { start, end }) => sum + end - start, 0);

/** The time for which two lists of turns give the same name. */
export function agreedSeconds(reference: readonly Turn[], found: readonly Turn[]): number {
  let seconds = 0;
  for (const a of reference) {
    for (const b of found.filter(({ speaker }) => speaker === a.speaker)) {
      seconds += Math.max(0, Math.min(a.end, b.end) - Math.max(a.start, b.start));
    }
  }
  return seconds;
}
