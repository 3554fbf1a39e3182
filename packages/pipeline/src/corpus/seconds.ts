import { listError, quoted, type Place } from '../text/lines.js';
import type { CorpusEntry } from './entry.js';

const CLOCK = /^(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)$/;
const DECIMAL = /^\+?((?:\d+(?:[.,]\d*)?|\.\d+)(?:e[+-]?\d+)?)\s*s?$/i;
/** Thousands grouped by one mark, with decimals after another: `1,200.5` or `1.200,5`. */
const GROUPED = /^\d{1,3}([.,\s])\d{3}(?!\1)[.,]\d+$/;
/** With no other mark, a thousands separator and a decimal comma look alike. */
const AMBIGUOUS = /^\+?[1-9]\d{0,2},\d{3}\s*s?$/i;

const decimal = (text: string): number => Number(text.replace(',', '.'));

/**
 * Reads `75.5`, `75,5`, `1:15.5` or `0:01:15.5`. Undefined for anything else, and for `1,250`.
 *
 * @example
 * parseSeconds('1:15.5'); // 75.5
 */
export function parseSeconds(text: string): number | undefined {
  if (AMBIGUOUS.test(text)) return undefined;
  const clock = CLOCK.exec(text);
  const plain = DECIMAL.exec(GROUPED.test(text) ? text.replace(/\D/, '') : text);
  const seconds = clock
    ? 3600 * Number(clock[1] ?? 0) + 60 * Number(clock[2]) + decimal(clock[3])
    : decimal(plain?.[1] ?? 'NaN');
  return Number.isFinite(seconds) ? seconds : undefined;
}

export function secondsAt(place: Place, text: string): number {
  const seconds = parseSeconds(text);
  if (seconds !== undefined) return seconds;
  throw listError(place, `cannot read the time ${quoted(text)}; write it like 75.5 or 1:15.5`);
}

/** The time range on a line of a list. A side that is not given stays open. */
export function rangeAt(
  place: Place,
  start?: number,
  end?: number,
): Pick<CorpusEntry, 'start' | 'end'> {
  if (end !== undefined && end <= (start ?? 0)) {
    throw listError(place, `the end, ${end}, is not after the start, ${start ?? 0}`);
  }
  return { ...(start !== undefined && { start }), ...(end !== undefined && { end }) };
}
