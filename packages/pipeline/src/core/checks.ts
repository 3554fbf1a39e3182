// Each takes the start of a sentence that names an option, and lets an option that is not given pass.
import { WhospokeError } from './errors.js';

export function checkRange(
  what: string,
  value: number | undefined,
  least: number,
  most: number = Infinity,
): void {
  if (value === undefined || (value >= least && value <= most)) return;
  refuse(what, rangeText(least, most), value);
}

export function checkWhole(
  what: string,
  value: number | undefined,
  least: number,
  most: number = Infinity,
): void {
  if (value === undefined || (value >= least && value <= most && Math.floor(value) === value)) {
    return;
  }
  refuse(
    what,
    `a whole number ${most === Infinity ? `from ${least}` : rangeText(least, most)}`,
    value,
  );
}

export function checkChoice(
  what: string,
  value: string | undefined,
  choices: readonly string[],
): void {
  if (value === undefined || choices.includes(value)) return;
  refuse(what, new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(choices), value);
}

const rangeText = (least: number, most: number): string =>
  most === Infinity ? `at least ${least}` : `from ${least} to ${most}`;

function refuse(what: string, wanted: string, value: number | string): never {
  throw new WhospokeError('invalid-argument', `${what} must be ${wanted}, not ${value}.`);
}
