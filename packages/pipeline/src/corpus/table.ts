import { dirname } from 'node:path';
import { CsvError, parse } from 'csv-parse/sync';
import { WhospokeError } from '../core/errors.js';
import { isAudioName } from './audio-files.js';
import { findColumns, HEADER_SEARCH_ROWS, type Columns, type Row } from './columns.js';
import { DiskSpelling } from './disk-spelling.js';
import type { CorpusEntry } from './entry.js';
import { listedPath } from './listed-path.js';
import { rangeAt } from './seconds.js';
import { listError, quoted, readText } from './text.js';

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
        rows.push({ path, line: lines, cells: record.map((cell) => cell.trim()) });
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
    file: listedPath(dirname(row.path), file),
    ...rangeAt(row, cell(columns.start), cell(columns.end)),
    ...(recording !== '' && { recording }),
  };
}

const isComment = ({ cells }: Row): boolean =>
  cells[0].startsWith('#') && !cells.slice(1).some(Boolean);

/** A CSV or TSV of paths and speakers. The separator is the one under which its columns appear. */
export async function readTable(path: string): Promise<CorpusEntry[]> {
  const text = await readText(path);
  for (const delimiter of DELIMITERS) {
    const columns = findColumns(parseRows(path, text, delimiter, HEADER_SEARCH_ROWS).rows);
    if (!columns) continue;
    const { rows, strayQuote } = parseRows(path, text, delimiter);
    if (strayQuote) {
      throw listError(
        { path, line: rows.at(-1)!.line + 1 },
        'a quote here is not closed where its cell ends',
      );
    }
    const entries = rows
      .slice(columns.firstRow)
      .filter((row) => !isComment(row) && row.cells[columns.file] !== columns.fileHeading)
      .map((row) => entryOf(row, columns));
    const spelling = new DiskSpelling();
    return entries.map((entry) => ({ ...entry, file: spelling.of(entry.file) }));
  }
  throw new WhospokeError(
    'invalid-list',
    `${path} is not a list of recordings: it needs columns headed "path" and "speaker".`,
  );
}
