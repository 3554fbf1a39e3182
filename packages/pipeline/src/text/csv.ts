import { stringify } from 'csv-stringify/browser/esm/sync';

/** One row of CSV, without its line end. No text in it can run as a spreadsheet formula. */
export function csvLine(cells: readonly (string | number)[]): string {
  // In many locales a spreadsheet splits cells at semicolons too.
  return stringify([cells], { eof: false, escape_formulas: true, quoted_match: /[;\t\r]/ });
}
