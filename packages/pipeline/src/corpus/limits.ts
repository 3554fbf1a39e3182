import { WhospokeError } from '../errors.js';

/** Lists and folders past these are refused. VoxCeleb 2 has 1.1 million files. */
export const LIST_LIMITS = { bytes: 256 * 2 ** 20, entries: 2_000_000 } as const;

export function checkEntryCount(count: number, source: string): void {
  if (count <= LIST_LIMITS.entries) return;
  throw new WhospokeError(
    'limit-exceeded',
    `${source} has more than ${LIST_LIMITS.entries} entries; split it into parts`,
  );
}
