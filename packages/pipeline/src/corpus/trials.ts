import { WhospokeError } from '../core/errors.js';
import { listError, quoted, type Line } from '../text/lines.js';
import { readLines, type TextOptions } from './text.js';

/** A claim that `test` is spoken by the person of `enroll`. Both are ids or paths, as listed. */
export interface Trial {
  readonly enroll: string;
  readonly test: string;
  /** Whether the claim is true. */
  readonly target: boolean;
}

function trialOf(line: Line): Trial {
  const fields = line.fields.map((field) => field.replaceAll('\\', '/'));
  if (fields.length === 3) {
    const [first, second, third] = fields;
    const label = third.toLowerCase();
    if (/^(non-?)?target$/.test(label)) {
      return { enroll: first, test: second, target: label === 'target' };
    }
    if (/^[01]$/.test(first)) return { enroll: second, test: third, target: first === '1' };
  }
  throw listError(
    line,
    `expected "enrol test target|nontarget" or "1|0 enrol test", not ${quoted(line.text)}`,
  );
}

/**
 * A trial list in Kaldi's form (`enrol test target|nontarget`) or VoxCeleb's (`1|0 enrol test`).
 *
 * @example
 * const targets = (await readTrials('veri_test.txt')).filter(({ target }) => target);
 */
export async function readTrials(path: string, options: TextOptions = {}): Promise<Trial[]> {
  const trials = Array.from(await readLines(path, options), trialOf);
  if (trials.length === 0) throw new WhospokeError('invalid-list', `${path} has no trials.`);
  return trials;
}
