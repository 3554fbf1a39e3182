import type { Span } from '../core/timeline.js';
import { timestamp } from '../text/clock.js';
import { terminalText } from '../text/escape.js';

/** A subtitle. Its `markup` is already in the format's own syntax. */
export interface Cue extends Span {
  readonly markup: string;
  /** WebVTT only: the cue's identifier. */
  readonly id?: string;
  /** What follows the times on their line, such as a position. */
  readonly settings?: string;
  /** WebVTT only: the comments and styles that come before the cue. */
  readonly notes?: string;
}

/** Many subtitle readers know these three named references and no numeric ones. */
const REFERENCES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

export const escapeVtt = (text: string): string =>
  text.replace(/[&<>]/g, (sign) => REFERENCES[sign]);

/**
 * SRT has no escapes. An invisible word joiner keeps text from being read as a tag, as an
 * override such as `{\an8}`, or as a line of times.
 */
export const escapeSrt = (text: string): string =>
  text.replace(/<(?=[a-z/])|\{(?=\\)|--(?=>)/gi, '$&\u2060');

export const voiceTag = (label: string): string => `<v ${escapeVtt(terminalText(label))}>`;

function timesOf({ start, end, settings }: Cue, decimalMark: string): string {
  const times = [start, end].map((time) => timestamp(time).replace('.', decimalMark));
  return times.join(' --> ') + (settings ? ` ${settings}` : '');
}

export function formatVtt(cues: readonly Cue[]): string[] {
  const linesOf = (cue: Cue): string[] => [
    ...(cue.notes ? ['', cue.notes] : []),
    '',
    ...(cue.id ? [cue.id] : []),
    timesOf(cue, '.'),
    cue.markup,
  ];
  return ['WEBVTT', ...cues.flatMap(linesOf)];
}

export function formatSrt(cues: readonly Cue[]): string[] {
  return cues.flatMap((cue, index) => [String(index + 1), timesOf(cue, ','), cue.markup, '']);
}
