import { escapeHtml } from './escape.js';

const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --text: #1b1f24; --muted: #5b6470; --line: #e1e4e9; }
@media (prefers-color-scheme: dark) {
  :root { --page: #111418; --card: #1a1e24; --text: #e8eaed; --muted: #9aa3af; --line: #2e343d; }
}
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 2rem 1rem; max-width: 72rem; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; }
h1 { margin: 0; font-size: 1.6rem; overflow-wrap: anywhere; }
h2 { margin: 0 0 0.75rem; font-size: 1rem; }
section { margin-top: 1rem; padding: 1rem 1.25rem; background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
svg { max-width: 100%; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 0.25rem 0.5rem; text-align: left; border-bottom: 1px solid var(--line); overflow-wrap: anywhere; }
thead th { color: var(--muted); font-size: 0.85rem; font-weight: 500; }
tbody tr:last-child > * { border-bottom: 0; }
.number { text-align: right; white-space: nowrap; }
.muted { margin: 0; color: var(--muted); }
`;

interface Page {
  /** Plain text. */
  readonly title: string;
  /** HTML, in which the caller has escaped all text. */
  readonly body: string;
  /** CSS, on top of the look of headings, `section`, `table`, `.number` and `.muted`. */
  readonly style?: string;
}

/** A light and dark page in one file, which runs no script and loads nothing. */
export function htmlPage({ title, body, style = '' }: Page): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${escapeHtml(title)}</title>
<style>${STYLE}${style}</style>
</head>
<body>
<h1>${escapeHtml(title)}</h1>
${body}
</body>
</html>`;
}

/** A column of names, then columns of numbers. Cells are HTML, and the first row is the headings. */
export function tableHtml([headings, ...rows]: readonly (readonly string[])[]): string {
  const row = (tag: string, cells: readonly string[]): string =>
    `<tr>${cells.map((cell, i) => `<${tag}${i > 0 ? ' class="number"' : ''}>${cell}</${tag}>`).join('')}</tr>`;
  const body = rows.map((cells) => row('td', cells)).join('\n');
  return `<table><thead>${row('th', headings)}</thead><tbody>\n${body}\n</tbody></table>`;
}
