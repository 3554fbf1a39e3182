/** Undefined is a figure that was not measured, or that does not apply. */
export type Cell = string | number | undefined;

export interface Table {
  readonly title: string;
  readonly header: readonly string[];
  readonly rows: readonly (readonly Cell[])[];
}

const figures = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const textOf = (cell: Cell): string =>
  typeof cell === 'number' ? figures.format(cell) : (cell ?? '–');
const line = (cells: readonly Cell[]): string => `| ${cells.map(textOf).join(' | ')} |`;

export function markdown({ title, header, rows }: Table): string {
  const rule = header.map((_, column) => (column === 0 ? '---' : '--:'));
  return [`### ${title}`, '', ...[header, rule, ...rows].map(line)].join('\n');
}
