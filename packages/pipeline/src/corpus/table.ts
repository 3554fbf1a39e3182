import { dirname } from 'node:path';
import { CsvError, parse } from 'csv-parse/sync';
import { WhospokeError } from '../core/errors.js';
import { listError, quoted } from '../text/lines.js';
import { isAudioName } from './audio-files.js';
import {
  evidentColumns,
  headedColumns,
  HEADER_SEARCH_ROWS,
  type Columns,
  type Row,
} from './columns.js';
import { DiskSpelling, listedPath } from './paths.js';
import type { CorpusEntry } from './entry.js';
import { readText, type ListOptions } from './text.js';
import { rangeReader } from './time-columns.js';

const DELIMITERS = ['\t', ';', ',', '|'];
const MAX_PATH_LENGTH = 4096;

/** The rows that are not empty, up to `count` of them or to a quote that is out of place. */
function parseRows(
  path: string,
  text: string,
  delimiter: string,
  count?: number,
): { rows: Row[]; strayQuote: boolean } {
  const rows: Row[] = [];
  try {
    parse(text, {
      delimiter,
      record_delimiter: '\n',
      to: count,
      trim: delimiter !== '\t',
      relax_quotes: true,
      relax_column_count: true,
      skip_records_with_empty_values: true,
      on_record: (record: string[], { lines }) => {
        rows.push({ source: path, line: lines, cells: record.map((cell) => cell.trim()) });
        return record;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return { rows, strayQuote: true };
  }
  // Two stray quotes pair up, and would hide the rows between them in one cell.
  const hidesRows = (cell: string): boolean =>
    cell.includes('\n') && cell.replaceAll(delimiter, '\n').split('\n').some(isAudioName);
  const stray = rows.findIndex(({ cells }) => cells.some(hidesRows));
  return { rows: stray < 0 ? rows : rows.slice(0, stray), strayQuote: stray >= 0 };
}

function entryOf(row: Row, columns: Columns): CorpusEntry {
  const cell = (column?: number): string => row.cells[column ?? -1] ?? '';
  const [file, speaker] = [cell(columns.file), cell(columns.speaker)];
  if (row.cells.slice(columns.count).some(Boolean)) {
    throw listError(
      row,
      `more than ${columns.count} cells; quote any value that holds a separator`,
    );
  }
  if (file === '') {
    throw listError(row, `no path is given for ${quoted(row.cells.join(' ').trim())}`);
  }
  if (speaker === '') throw listError(row, `no speaker is given for ${quoted(file)}`);
  if (file.length > MAX_PATH_LENGTH) throw listError(row, `${quoted(file)} is too long for a path`);
  const recording = cell(columns.recording);
  return {
    speaker,
    file: listedPath(dirname(row.source), file),
    ...(recording !== '' && { recording }),
  };
}

const CHANNEL_NAMES: Record<string, number> = { l: 1, left: 1, a: 1, r: 2, right: 2, b: 2 };
const CHANNEL = /^(\d{1,2}(\.0+)?|l|left|a|r|right|b)$/i;

/** Reads each row's channel, unless the column is about something else, such as `phone`. */
function channelReader(
  rows: readonly Row[],
  column = -1,
): (row: Row) => Pick<CorpusEntry, 'channel'> {
  if (!rows.some(({ cells }) => CHANNEL.test(cells[column] ?? ''))) return () => ({});
  return (row) => {
    const text = row.cells[column];
    if (!text) return {};
    const channel = CHANNEL.test(text) && (CHANNEL_NAMES[text.toLowerCase()] ?? Number(text));
    if (channel) return { channel };
    throw listError(row, `the channel must be left, right or a number from 1, not ${quoted(text)}`);
  };
}

function entriesOf(table: readonly Row[], columns: Columns): CorpusEntry[] {
  const { header, file, speaker, recording, channel } = columns;
  // The header comes again where lists were joined.
  const rows = table
    .slice(columns.firstRow)
    .filter((row) => !isComment(row) && (!header || row.cells[file] !== header.cells[file]));
  const rangeOf = header && rangeReader(header, rows, [file, speaker, recording, channel]);
  const channelOf = channelReader(rows, channel);
  const spelling = new DiskSpelling();
  return rows.map((row) => {
    const entry = entryOf(row, columns);
    return { ...entry, file: spelling.of(entry.file), ...rangeOf?.(row), ...channelOf(row) };
  });
}

const isComment = ({ cells }: Row): boolean =>
  cells[0].startsWith('#') && !cells.slice(1).some(Boolean);

/** A CSV or TSV of paths and speakers. The separator is the one under which its columns appear. */
export async function readTable(path: string, options: ListOptions): Promise<CorpusEntry[]> {
  const text = await readText(path, options);
  // Headings under any separator outrank a guess under another.
  const readings = [headedColumns, evidentColumns].flatMap((findColumns) =>
    DELIMITERS.map((delimiter) => ({ findColumns, delimiter })),
  );
  for (const { findColumns, delimiter } of readings) {
    const columns = findColumns(parseRows(path, text, delimiter, HEADER_SEARCH_ROWS).rows);
    if (!columns) continue;
    const { rows, strayQuote } = parseRows(path, text, delimiter);
    if (strayQuote) {
      throw listError(
        { source: path, line: rows.at(-1)!.line + 1 },
        'a quote here is not closed where its cell ends',
      );
    }
    if (columns.presumedHeader) {
      const { line, cells } = columns.presumedHeader;
      options.onWarning?.(
        `Took line ${line} of ${path}, ${quoted(cells.join(delimiter))}, for headings.`,
      );
    }
    return entriesOf(rows, columns);
  }
  throw new WhospokeError(
    'invalid-list',
    `${path} is not a list of recordings: it needs columns headed "path" and "speaker".`,
  );
}
