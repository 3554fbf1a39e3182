import { statSync } from 'node:fs';
import { parseSeconds } from '@whospoke/pipeline/corpus';
import { InvalidArgumentError } from 'commander';

export function positiveInteger(text: string): number {
  if (/^0*[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number from 1.');
}

export function probability(text: string): number {
  if (/^(0?\.\d+|0|1(\.0+)?)$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a number from 0 to 1, such as 0.95.');
}

export function seconds(text: string): number {
  const value = parseSeconds(text);
  if (value !== undefined) return value;
  throw new InvalidArgumentError('Give a time like 75.5 or 1:15.5.');
}

/** Names parted by commas, added to those of an earlier use of the option. `\,` is a name's own. */
export function nameList(text: string, earlier: readonly string[] = []): string[] {
  const names = text
    .split(/(?<!\\),/)
    .map((name) => name.replaceAll('\\,', ',').trim())
    .filter(Boolean);
  if (names.length > 0) return [...earlier, ...names];
  throw new InvalidArgumentError('Give at least one name.');
}

export function nonEmpty(text: string): string {
  if (text !== '') return text;
  throw new InvalidArgumentError('It is empty.');
}

export function inputFile(path: string): string {
  if (!statSync(path).isDirectory()) return path;
  throw new InvalidArgumentError('It is a folder.');
}
