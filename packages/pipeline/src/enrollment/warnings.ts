import { WORKING_RATE } from '@whospoke/dsp';
import { LIMITS } from '../store/limits.js';
import { peakOf, type Speech } from '../store/speech.js';

export type Flaw = 'clipped' | 'noisy';

export interface Warning {
  readonly code: Flaw | 'sounds-like' | 'sounds-different' | 'truncated';
  readonly message: string;
}

const LISTED_LABELS = 3;
const BLOCK = 0.02 * WORKING_RATE;
/** Of the peak. Well below 1, as resampling and lossy codecs ripple a clipped wave's flat top. */
const NEAR_PEAK = 0.75;
const MAX_SHARE_NEAR_PEAK = 0.015;
const MIN_RANGE_DB = 15;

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

export function soundsDifferent(names: readonly string[], reference: string): Warning {
  return {
    code: 'sounds-different',
    message: `The voice in ${listOf(names)} is little like ${reference}. Is it the same person?`,
  };
}

export const listOf = (labels: readonly string[]): string =>
  labels.slice(0, LISTED_LABELS).join(', ') + (labels.length > LISTED_LABELS ? ', …' : '');

/** What is wrong with a recording of speech that still has its short pauses. */
export function flawsOf({ pcm }: Speech): Flaw[] {
  const samples = new Int16Array(pcm.buffer, pcm.byteOffset, pcm.length / 2);
  const highSquare = (NEAR_PEAK * peakOf(samples)) ** 2;
  const powers = new Float64Array(Math.floor(samples.length / BLOCK));
  let nearPeak = 0;
  for (let block = 0; block < powers.length; block++) {
    let sum = 0;
    let squares = 0;
    for (let i = block * BLOCK; i < (block + 1) * BLOCK; i++) {
      const square = samples[i] * samples[i];
      sum += samples[i];
      squares += square;
      if (square > highSquare) nearPeak++;
    }
    powers[block] = squares - (sum * sum) / BLOCK;
  }
  powers.sort();
  const quantile = (share: number): number => powers[Math.floor(share * powers.length)];
  const rangeDb = 10 * Math.log10(quantile(0.9) / quantile(0.05));

  const flaws: Flaw[] = [];
  if (nearPeak > MAX_SHARE_NEAR_PEAK * samples.length) flaws.push('clipped');
  if (rangeDb < MIN_RANGE_DB) flaws.push('noisy');
  return flaws;
}

/** One warning per kind of flaw, however many recordings have it. */
export function flawWarnings(
  recordings: readonly { label: string | null; flaws: readonly Flaw[] }[],
): Warning[] {
  return (['clipped', 'noisy'] as const).flatMap((code) => {
    const flawed = recordings.filter(({ flaws }) => flaws.includes(code));
    if (flawed.length === 0) return [];
    const labels = flawed.flatMap(({ label }) => label ?? []);
    const subject = flawed.length === 1 ? 'A recording is' : `${flawed.length} recordings are`;
    const which = labels.length > 0 ? ` (${listOf(labels)})` : '';
    return { code, message: `${subject} ${code}${which}. ${ADVICE[code]}` };
  });
}
