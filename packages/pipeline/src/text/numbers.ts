/**
 * A share from 0 to 1, for people.
 *
 * @example
 * percent(0.125); // '12.5%'
 */
export const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

/**
 * A number, with its noun in the singular or the plural.
 *
 * @example
 * counted(2, 'turn'); // '2 turns'
 */
export const counted = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? '' : 's'}`;
