const padded = (value: number, digits: number): string => String(value).padStart(digits, '0');

/** `01:02:03.456`, as subtitles have it. */
export function timestamp(seconds: number): string {
  const milliseconds = Math.round(seconds * 1000);
  const hours = Math.floor(milliseconds / 3_600_000);
  return padded(hours, 2) + new Date(milliseconds).toISOString().slice(13, 23);
}

/**
 * `2:03.4` or `1:02:03.4`, for people.
 *
 * @example
 * clockTime(123.4); // '2:03.4'
 */
export function clockTime(seconds: number, decimals: 0 | 1 = 1): string {
  return timestamp(Number(seconds.toFixed(decimals)))
    .slice(0, decimals === 0 ? -4 : -2)
    .replace(/^(00:)?0?/, '');
}
