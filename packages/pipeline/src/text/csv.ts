import { stringify } from 'csv-stringify/browser/esm/sync';
import { terminalLines } from './escape.js';

/**
 * One row of CSV, without its line end. No text in it can run as a formula or steer a terminal.
 *
 * @example
 * csvLine(['=Ada', 1.5]); // "'=Ada,1.5"
 */
export function csvLine(cells: readonly (string | number)[]): string {
  // In many locales a spreadsheet splits cells at semicolons too.
  const options = { eof: false, escape_formulas: true, quoted_match: /[;\t\r]/ };
  return terminalLines(stringify([cells], options));
}

/**
 * What a saved CSV of this text starts with. Excel takes it for UTF-8 only after a byte order
 * mark, which trips some other programs, so plain ASCII gets none.
 *
 * @internal
 */
export const byteOrderMarkFor = (text: string): string => (/\P{ASCII}/u.test(text) ? '\ufeff' : '');
