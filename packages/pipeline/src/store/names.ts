import { WhospokeError } from '../core/errors.js';
import { UNKNOWN_LABEL } from '../core/timeline.js';
import { LIMITS } from './limits.js';

/** Controls, line breaks, lone surrogates, and the marks that reverse the text after them. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu;
const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\ufff9-\ufffb]/gu;
/** The last is the Braille cell with no dots. */
const BLANKS = /[\p{Zs}\u2800]+/gu;
/** Joiners, variation selectors and tags: Persian, Indic scripts, Han and emoji are spelt with them. */
const SHAPING = /[\p{Join_Control}\p{Variation_Selector}\u180e\u{e0020}-\u{e007f}]/u;
const NEVER_SHAPED = /^[\p{ASCII}\p{Zs}\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}]?$/u;

/** The form in which a new name is kept: NFC, single plain spaces, and nothing needlessly unseen. */
export function canonicalName(typed: string): string {
  let [name, lastSeen] = ['', ''];
  for (const character of typed.normalize('NFC')) {
    const isSeen = character.search(INVISIBLE) < 0;
    if (isSeen) lastSeen = character;
    const shapes = SHAPING.test(character) && !NEVER_SHAPED.test(lastSeen);
    if (isSeen || shapes) name += character;
  }
  return tidied(name);
}

/** The same for names that differ only in what cannot be seen. No two new names share it. */
export function nameKey(name: string): string {
  return tidied(name.replace(INVISIBLE, ''));
}

const tidied = (name: string): string => name.replace(BLANKS, ' ').trim().normalize('NFC');

/**
 * A name as a store keeps it. Throws `invalid-name` for one that nobody can enrol under.
 * @example speakerName(' Ann\u200b ') // 'Ann'
 */
export function speakerName(typed: string): string {
  const name = canonicalName(exactName(typed));
  refuseReserved(nameKey(name));
  return name;
}

/** A name with its invisible characters, as stores and exports of format 1 may hold it. */
export function exactName(typed: string): string {
  const name = typed.trim().normalize('NFC');
  if (name.length > LIMITS.nameLength) {
    refuse(`A name can have at most ${LIMITS.nameLength} characters.`);
  }
  if (name.search(UNPRINTABLE) >= 0) {
    refuse('A name cannot hold control characters or line breaks.');
  }
  refuseReserved(name);
  return name;
}

function refuseReserved(name: string): void {
  if (name === '') refuse('A name cannot be empty.');
  // No URL can address these.
  if (name === '.' || name === '..') refuse(`"${name}" cannot be a name.`);
  if (name.toLowerCase() === UNKNOWN_LABEL) {
    refuse(`The name "${name}" is reserved for voices that are not enrolled.`);
  }
}

function refuse(message: string): never {
  throw new WhospokeError('invalid-name', message);
}

/** The one with exactly the name typed, or else one whose name looks the same. */
export function findByName<Named extends { readonly speaker: string }>(
  people: readonly Named[],
  typed: string,
): Named | undefined {
  const name = exactName(typed);
  const key = nameKey(name);
  return (
    people.find(({ speaker }) => speaker === name) ??
    people.find(({ speaker }) => speaker === key) ??
    people.find(({ speaker }) => nameKey(speaker) === key)
  );
}

/** Labels are mostly file names, which are no reason to refuse a recording, so they are mended. */
export function recordingLabel(typed: string): string {
  return typed.slice(0, LIMITS.labelLength).replace(UNPRINTABLE, '\ufffd');
}

/** The same order in every locale and database. */
export function byCodeUnits(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
