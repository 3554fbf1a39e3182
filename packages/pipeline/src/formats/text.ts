import { labelOf, type Timeline, type Turn } from '../core/timeline.js';
import { clockTime } from '../text/clock.js';
import { terminalText } from '../text/escape.js';
import { percent } from '../text/numbers.js';

const column = (seconds: number): string => clockTime(seconds).padStart(9);

/** A turn as one line for a terminal. */
export function turnText({ start, end, speaker }: Turn): string {
  return `${column(start)} - ${column(end)}  ${terminalText(labelOf(speaker))}`;
}

/** Each voice's talk time, as lines for a terminal. */
export function talkTimeText({ duration, speakers }: Timeline): string[] {
  if (speakers.length === 0) return [`No speech in ${clockTime(duration)}`];
  return [
    `Talk time in ${clockTime(duration)}`,
    ...speakers.map(
      ({ speaker, seconds, share }) =>
        `${column(seconds)}   ${percent(share).padStart(9)}  ${terminalText(labelOf(speaker))}`,
    ),
  ];
}

export function formatText(timeline: Timeline): string[] {
  const turns = timeline.turns.map(turnText);
  return turns.length > 0 ? [...turns, '', ...talkTimeText(timeline)] : talkTimeText(timeline);
}
