// A time that is overlooked enrols the whole file, other speakers included. So every column that
// may hold times is either understood or refused.
import { listError, quoted } from '../text/lines.js';
import type { Row } from './columns.js';
import type { CorpusEntry } from './entry.js';
import { parseSeconds, rangeAt, secondsAt } from './seconds.js';

type Role = 'start' | 'end' | 'duration';

/** Headings are matched in lower case, with only the letters kept. */
const ROLES: Record<Role, string> = {
  start: 'starts?|begin|beginning|beg|from|onset|offset|in|inpoint',
  end: 'ends?|stop|finish|to|until|out|outpoint',
  duration: 'duration|dur|length|len',
};

interface Unit {
  readonly spelling: string;
  readonly seconds: number;
  /** What a cell must look like. A spreadsheet turns 1:15 into 01:15:00, people type 1.15, and 1.500 may be thousands. */
  readonly shape?: RegExp;
}

const UNITS: readonly Unit[] = [
  { spelling: '|s|secs?|seconds?', seconds: 1 },
  {
    spelling: 'ms|msecs?|millis|milliseconds?',
    seconds: 0.001,
    shape: /^(?![1-9]\d{0,2}\.\d{3}$)[^:s]+$/,
  },
  { spelling: 'mins?|minutes?', seconds: 60, shape: /^[^:s]+$/ },
  { spelling: 'hrs?|hours?', seconds: 3600, shape: /^[^:s]+$/ },
  { spelling: '(mm?ss|minsec)(ms|m*|s*|f*)', seconds: 1, shape: /^(0|\d+:[^:]+)$/ },
  { spelling: '(hh?mmss|hms)(ms|m*|s*)', seconds: 1, shape: /^0$|:/ },
];

const headingPattern = (role: Role, { spelling }: Unit): RegExp =>
  new RegExp(
    `^(clip|segment|seg|speech|audio|turn)?(time|t)?(${ROLES[role]})(at|time|timestamp)?(in)?(${spelling})$`,
  );

const TIME_WORD =
  /time|start|begin|onset|offset|stop|(?<![a-z])(end|from|to|in|out|at|t|ms|pos|fin|von|bis)(?![a-z])|dur|sec|minute|range|span|position|frame|sample(?!.?rate)|anfang|ende\b|dauer|zeit|d[eé]but|in[ií]cio/i;
/** Columns of numbers that lists often have, and that are no times. */
const OTHER_NUMBERS =
  /(?<![a-z])(id|idx|index|no|nr|num|number|n|row|unnamed|take|age|year|date|sex|gender|votes?|rate|sr|hz|bits|channels|size|bytes|score|rating|confidence|snr|db|fold|split|count|version|chapter|episode)(?![a-z])|^$/i;
const CLOCK_OR_RANGE =
  /^\d+:\d\d(?![\d:.,]*\s*[ap]m)|^[\d.,]+\s*(-|–|to)\s*[\d.,]+\s*s?$|^\d+\s*(ms?|min|s|sec)(?![a-z])/i;
const NUMBER = /^\+?[\d.,]*\d$/;

interface TimeColumn {
  readonly role: Role;
  readonly unit: Unit;
  readonly index: number;
  readonly heading: string;
}

function timeColumnsOf(header: Row): TimeColumn[] {
  const hasOnset = header.cells.some((heading) => /onset/i.test(heading));
  return header.cells.flatMap((heading, index) => {
    const letters = heading.toLowerCase().replace(/[^\p{L}#]/gu, '');
    // An offset is where a clip starts, but where a sound with an onset ends.
    const name = hasOnset ? letters.replace('offset', 'end') : letters;
    for (const role of ['start', 'end', 'duration'] as const) {
      const unit = UNITS.find((known) => headingPattern(role, known).test(name));
      if (unit) return [{ role, unit, index, heading }];
    }
    return [];
  });
}

/** The heading of an unread column that may hold times. */
function suspectOf(
  header: Row,
  rows: readonly Row[],
  read: readonly (number | undefined)[],
  hasTimes: boolean,
): string | undefined {
  const numeric: string[] = [];
  for (const [index, heading] of header.cells.entries()) {
    if (read.includes(index) || /^#./.test(heading)) continue;
    const words = heading.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').replace('#', '');
    const values = rows.map(({ cells }) => cells[index]).filter(Boolean);
    if (values.length === 0) continue;
    const isNumeric = values.every((value) => NUMBER.test(value));
    if (isNumeric && TIME_WORD.test(words)) return heading;
    if (words !== '' && OTHER_NUMBERS.test(words)) continue;
    if (values.every((value) => CLOCK_OR_RANGE.test(value))) return heading;
    if (isNumeric && (words !== '' || index > 0)) numeric.push(heading);
  }
  // Numbers under any heading may be the two sides of a range, or the side that is missing.
  return numeric.length >= (hasTimes ? 1 : 2) ? numeric[0] : undefined;
}

function timeAt(row: Row, column?: TimeColumn): number | undefined {
  const text = column && row.cells[column.index];
  if (!text) return undefined;
  const { unit, heading } = column;
  const bare = text.replace(new RegExp(`\\s?(${unit.spelling})$`, 'i'), '');
  if (unit.shape?.test(bare) === false && parseSeconds(bare) !== 0) {
    throw listError(row, `the time ${quoted(text)} does not fit the heading ${quoted(heading)}`);
  }
  return Number((secondsAt(row, bare) * unit.seconds).toFixed(9));
}

/** Reads the time range of each row. `taken` are the columns that hold other things. */
export function rangeReader(
  header: Row,
  rows: readonly Row[],
  taken: readonly (number | undefined)[],
): (row: Row) => Pick<CorpusEntry, 'start' | 'end'> {
  const columns = timeColumnsOf(header);
  const [start, end, duration] = (['start', 'end', 'duration'] as const).map((role) => {
    const [first, second] = columns.filter((column) => column.role === role);
    if (!second) return first as TimeColumn | undefined;
    const both = `${quoted(first.heading)} and ${quoted(second.heading)}`;
    throw listError(header, `${both} could both hold the ${role}; remove one`);
  });
  const read = [...taken, ...columns.map(({ index }) => index)];
  const suspect =
    start && (end ?? duration) ? undefined : suspectOf(header, rows, read, Boolean(start ?? end));
  if (suspect !== undefined) {
    throw listError(
      header,
      `the column ${quoted(suspect)} may hold times; head it start, end or duration, in seconds, or put # before its heading to ignore it`,
    );
  }

  return (row) => {
    const [from, to, length] = [start, end, duration].map((column) => timeAt(row, column));
    if (length === undefined) return rangeAt(row, from, to);
    if (to === undefined) return rangeAt(row, from, (from ?? 0) + length);
    if (from === undefined) return rangeAt(row, Math.max(0, to - length), to);
    // Beside both ends, a duration is that of the range or of the file, give or take rounding.
    if (Math.abs(to - from - length) <= 1 || length >= to) return rangeAt(row, from, to);
    throw listError(
      row,
      'the start, end and duration disagree; give times in seconds, not samples',
    );
  };
}
