import type { Timeline } from '../core/timeline.js';

/** Mid tones that show on white and on black. The first few differ most, in colour-blind eyes too. */
const PALETTE = [
  '#3b82f6',
  '#f08a1c',
  '#14a37f',
  '#e0457b',
  '#8f5fe8',
  '#d4b812',
  '#2cc3e0',
  '#a5683a',
  '#84c441',
  '#ee94d8',
];
const STRANGER_GRAYS = ['#8a919c', '#b9b2a6', '#66727f', '#a3b5b8', '#85786f'];
const GOLDEN_ANGLE = 137.5;

/** The CSS colour of a speaker. Give the voice too, to tell strangers apart. */
export type SpeakerColors = (speaker: string | null, voice?: string) => string;

/** A CSS colour for each of any number of things. */
export function seriesColor(index: number): string {
  return PALETTE[index] ?? `hsl(${(index * GOLDEN_ANGLE) % 360} 55% ${42 + 11 * (index % 3)}%)`;
}

/**
 * Colours go by first appearance, so they hold while a live timeline grows. Strangers are greys.
 *
 * @example
 * const color = speakerColors(timeline)(turn.speaker, turn.voice);
 */
export function speakerColors({ turns }: Pick<Timeline, 'turns'>): SpeakerColors {
  const ofName = new Map<string | null, string>();
  const ofVoice = new Map<string | undefined, string>();
  let strangers = 0;
  for (const { speaker, voice } of turns) {
    if (speaker !== null) {
      if (!ofName.has(speaker)) ofName.set(speaker, seriesColor(ofName.size));
      ofVoice.set(voice, ofName.get(speaker)!);
    } else if (!ofVoice.has(voice)) {
      ofVoice.set(voice, STRANGER_GRAYS[strangers++ % STRANGER_GRAYS.length]);
    }
  }
  return (speaker, voice) => ofName.get(speaker) ?? ofVoice.get(voice) ?? STRANGER_GRAYS[0];
}
