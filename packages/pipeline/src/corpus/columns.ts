import { isAudioName } from './audio-files.js';
import { listError, type Place } from './text.js';

export interface Row extends Place {
  readonly cells: readonly string[];
}

/** Where a table keeps each value. Columns and rows count from 0. */
export interface Columns {
  readonly file: number;
  readonly speaker: number;
  readonly start?: number;
  readonly end?: number;
  readonly recording?: number;
  readonly count: number;
  readonly firstRow: number;
  /** Marks a header that comes again, as it does when lists are joined. */
  readonly fileHeading?: string;
}

/** How far down a header is looked for, below a title or notes. */
export const HEADER_SEARCH_ROWS = 50;

/** Matched in lower case with only the letters kept. An earlier pattern wins over a later one. */
const HEADINGS = {
  file: [
    /^(audio|wav)?(file)?path$/,
    /^(audio|wav)?file(name)?$/,
    /^(audio|wav|clip)$/,
    /^recording$/,
  ],
  speaker: [/^speaker(name)?$/, /^(speakerid|spk|spkid|clientid)$/, /^(person|name|label|who)$/],
  start: [/^(start|begin|from|onset)(time)?(s|secs?|seconds)?$/],
  end: [/^(end|stop|to)(time)?(s|secs?|seconds)?$/],
  recording: [/^(recording|session)(id)?$/],
};

function columnOf(header: Row, kind: keyof typeof HEADINGS): number | undefined {
  const headings = header.cells.map((cell) => cell.toLowerCase().replace(/\P{L}/gu, ''));
  const pattern = HEADINGS[kind].find((known) => headings.some((heading) => known.test(heading)));
  const matches = headings.flatMap((heading, column) => (pattern?.test(heading) ? [column] : []));
  if (matches.length > 1) throw listError(header, `two columns could hold the ${kind}; remove one`);
  return matches[0];
}

function headedColumns(rows: readonly Row[]): Columns | undefined {
  for (const [index, header] of rows.entries()) {
    const [file, speaker] = [columnOf(header, 'file'), columnOf(header, 'speaker')];
    if (file === undefined || speaker === undefined) continue;
    const recording = columnOf(header, 'recording');
    return {
      file,
      speaker,
      start: columnOf(header, 'start'),
      end: columnOf(header, 'end'),
      recording: recording === file ? undefined : recording,
      count: header.cells.length,
      firstRow: index + 1,
      fileHeading: header.cells[file],
    };
  }
  return undefined;
}

/** With no header that we know, two columns still explain themselves: one names audio files. */
function evidentColumns(rows: readonly Row[]): Columns | undefined {
  const firstRow = rows.findIndex(({ cells }) => cells.some(isAudioName));
  const cells = rows[firstRow]?.cells ?? [];
  const filled = [...cells.keys()].filter((column) => cells[column] !== '');
  const file = filled.find((column) => isAudioName(cells[column]));
  const speaker = filled.find((column) => !isAudioName(cells[column]));
  if (filled.length !== 2 || file === undefined || speaker === undefined) return undefined;
  return { file, speaker, count: filled[1] + 1, firstRow };
}

export function findColumns(rows: readonly Row[]): Columns | undefined {
  return headedColumns(rows) ?? evidentColumns(rows);
}
