import { labelOf, type Turn } from '../core/timeline.js';
import { timestamp } from '../text/clock.js';
import { terminalText } from '../text/escape.js';

/** Many subtitle readers know these three named references and no numeric ones. */
const REFERENCES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** Players hide the voice tag, so each cue shows the name as its text too. */
export function formatVtt(turns: readonly Turn[]): string[] {
  const cues = turns.flatMap(({ start, end, speaker }) => {
    const name = terminalText(labelOf(speaker)).replace(/[&<>]/g, (sign) => REFERENCES[sign]);
    return ['', `${timestamp(start)} --> ${timestamp(end)}`, `<v ${name}>${name}`];
  });
  return ['WEBVTT', ...cues];
}
