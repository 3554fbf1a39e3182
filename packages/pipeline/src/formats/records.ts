import { WhospokeError } from '../core/errors.js';
import { groupBy } from '../core/group-by.js';

/** The longest RTTM or UEM text that is read: about a million turns. */
export const MAX_ANNOTATION_CHARACTERS = 64 * 2 ** 20;
const MAX_LINE_CHARACTERS = 4096;
const MAX_SECONDS = 1e7;

/** A line of one of NIST's text formats, split at white space. */
export class TextRecord {
  constructor(
    private readonly format: string,
    private readonly line: number,
    readonly fields: readonly string[],
  ) {}

  error(problem: string): WhospokeError {
    return new WhospokeError('invalid-list', `${this.format} line ${this.line}: ${problem}.`);
  }

  /** A decimal comma is unambiguous here, as these formats never group digits. */
  seconds(index: number, meaning: string): number {
    const field = this.fields[index].replace(',', '.');
    if (!/^(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(field) || Number(field) > MAX_SECONDS) {
      throw this.error(`the ${meaning} must be a number of seconds from 0 to ${MAX_SECONDS}`);
    }
    return Number(field);
  }
}

/** The lines that are neither empty nor comments, whatever their line ends. */
export function* recordsOf(text: string, format: string): Generator<TextRecord> {
  if (text.length > MAX_ANNOTATION_CHARACTERS) {
    throw new WhospokeError(
      'limit-exceeded',
      `${format} text is limited to ${MAX_ANNOTATION_CHARACTERS} characters. Split it by recording.`,
    );
  }
  let number = 0;
  for (const [, line] of text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    number++;
    if (line.length > MAX_LINE_CHARACTERS) {
      throw new TextRecord(format, number, []).error(`over ${MAX_LINE_CHARACTERS} characters long`);
    }
    const content = line.trim();
    if (/^[^;#]/.test(content)) yield new TextRecord(format, number, content.split(/\s+/));
  }
}

/** Groups spans by their recording, each group in order of time. */
export function byRecording<Span extends { readonly start: number }>(
  entries: Iterable<[recording: string, span: Span]>,
): Map<string, Span[]> {
  const inOrder = (own: [string, Span][]): Span[] =>
    own.map(([, span]) => span).sort((a, b) => a.start - b.start);
  const groups = groupBy(entries, ([recording]) => recording);
  return new Map([...groups].map(([recording, own]) => [recording, inOrder(own)]));
}

/** A name as one field. Percent-encoding, unlike an underscore, never makes two names alike. */
export function encodeField(name: string): string {
  return name.replace(/[\s\p{Cc}"<]|%(?=[\da-f]{2})/giu, encodeURIComponent);
}

export function decodeField(field: string): string {
  return field.replace(/(%[\da-f]{2})+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes; // Another program's name, which only looks encoded.
    }
  });
}
