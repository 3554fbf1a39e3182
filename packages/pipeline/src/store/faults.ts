import { WhospokeError } from '../core/errors.js';
import { LIMITS } from './limits.js';

export function speakerNotFound(name: string): WhospokeError {
  return new WhospokeError('speaker-not-found', `Nobody named "${name}" is enrolled.`);
}

export function recordingNotFound(name: string): WhospokeError {
  return new WhospokeError('recording-not-found', `"${name}" has no recording with that id.`);
}

export function speakerIsFull(name: string): WhospokeError {
  return new WhospokeError(
    'limit-exceeded',
    `"${name}" has no room for more: a store keeps ${LIMITS.speechSecondsPerSpeaker / 60} ` +
      `minutes of speech and ${LIMITS.recordingsPerSpeaker} recordings per person.`,
  );
}

export function storeNotFound(location: string): WhospokeError {
  return new WhospokeError(
    'store-not-found',
    `There is no store at ${location}. Enrol someone to create it.`,
  );
}

export const REMEDY_FOR_DAMAGE =
  'Restore the store from a backup, or rescue the rest with "speakers export --skip-damaged".';

/** For rows that contradict each other, which the database itself does not notice. */
export function storeDamaged(): WhospokeError {
  return new WhospokeError('store-damaged', `The store is damaged. ${REMEDY_FOR_DAMAGE}`);
}

/** The database was lost while it committed, so nobody can say whether it did. */
export class UnconfirmedWrite extends WhospokeError {
  constructor(cause: Error) {
    const message = `${cause.message} The change may or may not have been made: check, or repeat it.`;
    super('store-unavailable', message, { cause });
  }
}
