import { labelOf, voiceLabels, type Timeline, type Turn } from '../core/timeline.js';
import { clockTime } from '../text/clock.js';
import { terminalText } from '../text/escape.js';
import { counted, percent } from '../text/numbers.js';

const column = (seconds: number): string => clockTime(seconds).padStart(9);

/**
 * A turn as one line for a terminal.
 *
 * @example
 * turnText({ start: 0.4, end: 5.1, speaker: 'Ada' }); // '   0:00.4 -    0:05.1  Ada'
 */
export function turnText(turn: Turn & { readonly label?: string }): string {
  const { start, end, speaker, label = labelOf(speaker) } = turn;
  return `${column(start)} - ${column(end)}  ${terminalText(label)}`;
}

/**
 * Each voice's talk time, as lines for a terminal.
 *
 * @example
 * console.log(talkTimeText(timeline).join('\n'));
 */
export function talkTimeText({ duration, turns, speakers }: Timeline): string[] {
  if (speakers.length === 0) return [`No speech in ${clockTime(duration)}`];
  const labelFor = voiceLabels(turns);
  const rows = speakers.map((row) => {
    const overlap = row.overlapSeconds > 0 ? `, ${clockTime(row.overlapSeconds)} over others` : '';
    const details = `${counted(row.turns, 'turn')}, longest ${clockTime(row.longestTurnSeconds)}`;
    const share = percent(row.share).padStart(9);
    return `${column(row.seconds)}   ${share}  ${terminalText(labelFor(row))}  (${details}${overlap})`;
  });
  return [`Talk time in ${clockTime(duration)}`, ...rows];
}

/** The lines of the turns or words, and below them the talk times. */
export function formatText(timeline: Timeline, lines: readonly string[]): string[] {
  return [...lines, ...(lines.length > 0 ? [''] : []), ...talkTimeText(timeline)];
}
