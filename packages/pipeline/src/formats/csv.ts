/** One row of CSV, without its line end. No text in it can run as a spreadsheet formula. */
export function csvLine(cells: readonly (string | number)[]): string {
  return cells
    .map((cell) => {
      if (typeof cell === 'number') return String(cell);
      const text = /^\s*[=+\-@]|^[\t\r]/.test(cell) ? `'${cell}` : cell;
      return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
    })
    .join(',');
}
