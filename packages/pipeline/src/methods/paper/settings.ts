import { WhospokeError } from '../../errors.js';

export function checkSize(setting: string, value: number, least: number, most: number): void {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  throw new WhospokeError(
    'invalid-argument',
    `The ${setting} must be a whole number from ${least} to ${most}, not ${value}.`,
  );
}

export function checkChoice(setting: string, value: string, choices: readonly string[]): void {
  if (choices.includes(value)) return;
  throw new WhospokeError(
    'invalid-argument',
    `The ${setting} must be ${choices.join(' or ')}, not ${value}.`,
  );
}
