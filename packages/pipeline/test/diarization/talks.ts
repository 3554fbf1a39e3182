import { Recognizer, WORKING_RATE, type MethodName, type Timeline } from '@whospoke/pipeline';
import { VOICES, take } from '../recognizer/voices.js';

/** Knows the three synthetic voices, from their first takes. */
export async function enrolled(method?: MethodName, voices = VOICES) {
  const recognizer = new Recognizer({ method });
  for (const voice of voices) await recognizer.enroll(voice, await take(voice));
  return recognizer;
}

export const turnAt = ({ turns }: Timeline, time: number) =>
  turns.find(({ start, end }) => start <= time && time < end);

/** Who speaks around a moment: null for a stranger, undefined for nobody. */
export const speakerAt = (timeline: Timeline, time: number) => turnAt(timeline, time)?.speaker;

export const secondsOf = ({ samples }: { samples: Float32Array }) => samples.length / WORKING_RATE;

/** The voices in order, without repeats. */
export const orderOf = ({ turns }: Timeline) =>
  turns.map(({ speaker }) => speaker).filter((speaker, i, all) => speaker !== all[i - 1]);
