import { WhospokeError } from '../core/errors.js';

/** Lists and folders past these are refused. VoxCeleb 2 has 1.1 million files. */
export const LIST_LIMITS = {
  bytes: 256 * 2 ** 20,
  /** Lines of a list, or audio files under a folder. */
  entries: 2_000_000,
  charactersPerLine: 100_000,
} as const;

export function checkLimit(
  limit: keyof typeof LIST_LIMITS,
  value: number,
  path: string,
  most: number = LIST_LIMITS[limit],
): void {
  if (value <= most) return;
  const unit = limit === 'charactersPerLine' ? 'characters in a line' : limit;
  const message = `${path} is over the limit of ${most.toLocaleString('en')} ${unit}.`;
  throw new WhospokeError('limit-exceeded', message);
}
