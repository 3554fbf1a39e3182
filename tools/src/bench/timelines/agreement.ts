import { Intervals, type Turn } from '@whospoke/pipeline';

export const secondsOf = (turns: readonly Turn[]): number =>
  turns.reduce((sum, { start, end }) => sum + end - start, 0);

const speechOf = (turns: readonly Turn[], name: string | null): Intervals =>
  Intervals.of(turns.filter(({ speaker }) => speaker === name));

/** The time for which two lists of turns give the same name. */
export function agreedSeconds(reference: readonly Turn[], found: readonly Turn[]): number {
  return [...new Set(reference.map(({ speaker }) => speaker))]
    .map((name) => speechOf(reference, name).intersection(speechOf(found, name)))
    .reduce((sum, { duration }) => sum + duration, 0);
}
