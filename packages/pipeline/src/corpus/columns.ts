import { listError, type Place } from '../text/lines.js';
import { isAudioName } from './audio-files.js';

export interface Row extends Place {
  readonly cells: readonly string[];
}

/** Where a table keeps each value. Columns and rows count from 0. */
export interface Columns {
  readonly file: number;
  readonly speaker: number;
  readonly channel?: number;
  readonly recording?: number;
  readonly count: number;
  readonly firstRow: number;
  readonly header?: Row;
  /** A row that was passed over as a header in words that we do not know. */
  readonly presumedHeader?: Row;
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
  channel: [/^(audio)?(channel|chan|ch)(number|no|id|index)?$/],
  recording: [/^(recording|session)(id)?$/],
};

function columnOf(header: Row, kind: keyof typeof HEADINGS): number | undefined {
  const headings = header.cells.map((cell) => cell.toLowerCase().replace(/\P{L}/gu, ''));
  const pattern = HEADINGS[kind].find((known) => headings.some((heading) => known.test(heading)));
  const matches = headings.flatMap((heading, column) => (pattern?.test(heading) ? [column] : []));
  if (matches.length > 1) throw listError(header, `two columns could hold the ${kind}; remove one`);
  return matches[0];
}

export function headedColumns(rows: readonly Row[]): Columns | undefined {
  for (const [index, header] of rows.entries()) {
    const [file, speaker] = [columnOf(header, 'file'), columnOf(header, 'speaker')];
    if (file === undefined || speaker === undefined) continue;
    const recording = columnOf(header, 'recording');
    return {
      file,
      speaker,
      channel: columnOf(header, 'channel'),
      recording: recording === file ? undefined : recording,
      count: header.cells.length,
      firstRow: index + 1,
      header,
    };
  }
  return undefined;
}

/** A folder, an extension of any spelling, a number, or an audio extension less its dot. */
const PATH_LIKE = /[/\\\d]|\.\s?\w+$|.(wav|flac|ogg|opus)$/i;

/** With no header that we know, two columns still explain themselves: one names audio files. */
export function evidentColumns(rows: readonly Row[]): Columns | undefined {
  const firstAudio = rows.findIndex(({ cells }) => cells.some(isAudioName));
  const cells = rows[firstAudio]?.cells ?? [];
  const filled = [...cells.keys()].filter((column) => cells[column] !== '');
  const file = filled.find((column) => isAudioName(cells[column]));
  const speaker = filled.find((column) => !isAudioName(cells[column]));
  if (filled.length !== 2 || file === undefined || speaker === undefined) return undefined;

  // A row above may be an entry with a mistyped path, which has to be reported, not skipped.
  const names = new Set(rows.slice(firstAudio).map((row) => row.cells[speaker]));
  const isPair = ({ cells }: Row): boolean =>
    Boolean(cells[file] && cells[speaker]) && !cells[0].startsWith('#');
  const isEntry = (row: Row): boolean =>
    isPair(row) && (PATH_LIKE.test(row.cells[file]) || names.has(row.cells[speaker]));
  const firstRow = rows.findIndex((row, index) => index === firstAudio || isEntry(row));
  const presumedHeader = rows.slice(0, firstRow).findLast(isPair);
  return { file, speaker, count: filled[1] + 1, firstRow, presumedHeader };
}
