import { WhospokeError } from '../core/errors.js';
import { UNKNOWN_LABEL } from '../core/timeline.js';
import { LIMITS } from './limits.js';

/** Controls, line breaks, lone surrogates, and the marks that reverse the text after them. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu;
const INVISIBLE = /^[\s\p{Default_Ignorable_Code_Point}]*$/u;

/** The form in which a name is kept and compared: trimmed, in Unicode normal form C. */
export function canonicalName(typed: string): string {
  return typed.trim().normalize('NFC');
}

/** A name as a store keeps it. Throws `invalid-name` for one that nobody can enrol under. */
export function speakerName(typed: string): string {
  const name = canonicalName(typed);
  const fault = faultOf(name);
  if (fault) throw new WhospokeError('invalid-name', fault);
  return name;
}

function faultOf(name: string): string | undefined {
  if (INVISIBLE.test(name)) return 'A name cannot be empty.';
  if (name.length > LIMITS.nameLength) {
    return `A name can have at most ${LIMITS.nameLength} characters.`;
  }
  if (name.search(UNPRINTABLE) >= 0) return 'A name cannot hold control characters or line breaks.';
  // No URL can address these.
  if (name === '.' || name === '..') return `"${name}" cannot be a name.`;
  if (name.toLowerCase() === UNKNOWN_LABEL) {
    return `The name "${name}" is reserved for voices that are not enrolled.`;
  }
  return undefined;
}

/** Labels are mostly file names, which are no reason to refuse a recording, so they are mended. */
export function recordingLabel(typed: string): string {
  return typed.slice(0, LIMITS.labelLength).replace(UNPRINTABLE, '\ufffd');
}

/** The same order in every locale and database. */
export function byCodeUnits(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
