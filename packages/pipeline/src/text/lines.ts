import { WhospokeError } from '../core/errors.js';

/** A line of a text, for messages that point at it. Lines count from 1. */
export interface Place {
  /** The file's path, or else the name of its format. */
  readonly source: string;
  readonly line: number;
}

/** A line of one of Kaldi's or NIST's formats, whose fields are parted by white space. */
export interface Line extends Place {
  readonly text: string;
  readonly fields: readonly string[];
}

/** The lines that are neither empty nor comments, whatever their line ends. */
export function* linesOf(content: string, source: string): Generator<Line> {
  let line = 0;
  for (const [, padded] of content.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    line++;
    const text = padded.trim();
    if (/^[^;#]/.test(text)) yield { source, line, text, fields: text.split(/\s+/) };
  }
}

export function listError({ source, line }: Place, problem: string): WhospokeError {
  return new WhospokeError('invalid-list', `${source}, line ${line}: ${problem}.`);
}

/** Quotes a value for a message, cut short so that the message stays one readable line. */
export function quoted(value: string): string {
  return JSON.stringify(value.length > 80 ? `${value.slice(0, 80)}…` : value);
}
