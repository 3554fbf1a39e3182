/** Text that is safe inside an HTML or SVG element, and inside a quoted attribute. */
export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

const hexOf = (character: string): string => character.charCodeAt(0).toString(16);
const spelledOut = (character: string): string => `\\u{${hexOf(character)}}`;

/** Controls other than tab and line feed, and the marks that reverse the text after them. */
const STEERING = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/**
 * Text that stays on one line and cannot steer a terminal.
 *
 * @example
 * terminalText('a\x1bb'); // 'a\\u{1b}b'
 */
export function terminalText(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, spelledOut);
}

/**
 * As `terminalText`, for text of many lines.
 *
 * @internal
 */
export function terminalLines(text: string): string {
  return text.replace(STEERING, spelledOut);
}

/**
 * JSON that cannot steer a terminal: `JSON.stringify` alone lets the C1 controls through.
 *
 * @internal
 */
export function jsonText(value: unknown): string {
  return JSON.stringify(value).replace(STEERING, (sign) => `\\u${hexOf(sign).padStart(4, '0')}`);
}
