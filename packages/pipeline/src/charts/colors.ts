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
const UNKNOWN_COLOR = '#8a919c';
const GOLDEN_ANGLE = 137.5;

export type SpeakerColors = (speaker: string | null) => string;

/** A CSS colour for each of any number of things. */
export function seriesColor(index: number): string {
  return PALETTE[index] ?? `hsl(${(index * GOLDEN_ANGLE) % 360} 55% ${42 + 11 * (index % 3)}%)`;
}

/** Colours go by first appearance, so they hold while a live timeline grows. Unknown is grey. */
export function speakerColors({ turns }: Pick<Timeline, 'turns'>): SpeakerColors {
  const colors = new Map<string | null, string>();
  for (const { speaker } of turns) {
    if (speaker !== null && !colors.has(speaker)) colors.set(speaker, seriesColor(colors.size));
  }
  return (speaker) => colors.get(speaker) ?? UNKNOWN_COLOR;
}
