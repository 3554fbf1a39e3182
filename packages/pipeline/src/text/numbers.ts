/** `12.5%`. */
export const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

/** `1 turn`, `2 turns`. */
export const counted = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? '' : 's'}`;
