import { sep } from 'node:path';
import { describeError, type ErrorInfo } from '@whospoke/pipeline';
import { jsonText, terminalText } from '@whospoke/pipeline/formats';
import { eraseProgress } from './progress.js';

export const EXIT_CODES = { notAccepted: 1, error: 2 } as const;
/** Ctrl-C, a service manager's stop, and a terminal that closes. */
export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

// A failed write also reaches its callback, and `print` answers it there.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

let readerLeft = false;

/** Writes a result. False once nobody reads any more, as after `| head`, which is not an error. */
export function print(text: string | Uint8Array): Promise<boolean> {
  if (readerLeft) return Promise.resolve(false);
  eraseProgress();
  return new Promise((resolve, reject) => {
    process.stdout.write(text, (error?: NodeJS.ErrnoException | null) => {
      readerLeft ||= error?.code === 'EPIPE';
      if (error && !readerLeft) reject(error);
      else resolve(!readerLeft);
    });
  });
}

export const jsonLine = (value: unknown): string => `${jsonText(value)}\n`;

/** Writes one line for the person at the terminal, apart from the results. */
export function tell(message: string): void {
  eraseProgress();
  process.stderr.write(`${terminalText(message)}\n`);
}

export function warn(message: string): void {
  tell(`warning: ${message}`);
}

const toldTracks = new Set<string>();

/** Warns of each track once, however often its file is read. */
export function onSkippedTrack(track: number, reason: string, path?: string): void {
  const here = process.cwd() + sep;
  const file = path?.startsWith(here) ? path.slice(here.length) : path;
  const message = `${file ? `${file}: ` : ''}Audio track ${track} was left out. ${reason}`;
  if (!toldTracks.has(message)) warn(message);
  toldTracks.add(message);
}

/** Reports a fault, of one file or person if there is a subject, and makes the command fail. */
export function reportFailure({ code, message }: ErrorInfo, subject?: string): void {
  const hint = code === 'damaged-audio' ? ' To use the readable part, add --allow-damaged.' : '';
  tell(`error: ${subject === undefined ? '' : `${subject}: `}${message}${hint}`);
  process.exitCode = EXIT_CODES.error;
}

/** Node's `ENOENT: no such file or directory, open 'a.csv'`, less what only a programmer needs. */
export const systemReason = ({ message }: Error): string =>
  message.replace(/^[A-Z]+: |, \w+( '.*)?$/gs, '');

export function reportError(error: unknown, subject?: string): void {
  const { code, message } = describeError(error);
  if (error instanceof Error && 'syscall' in error) {
    const path = 'path' in error ? String(error.path) : subject;
    reportFailure({ code, message: systemReason(error) }, path);
  } else reportFailure({ code, message }, subject);
  if (process.env.WHOSPOKE_DEBUG) console.error(error);
}

export const secondsText = (seconds: number): string => `${seconds.toFixed(1)} s`;

/** Lines of aligned columns. */
export function table(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map(terminalText));
  const widths = cells[0]?.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return cells
    .map((row) => row.map((cell, column) => cell.padEnd(widths[column])).join('  '))
    .map((line) => `${line.trimEnd()}\n`)
    .join('');
}
