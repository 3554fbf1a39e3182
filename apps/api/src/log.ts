import { setTimeout } from 'node:timers/promises';
import { destination, pino, stdTimeFunctions, type Logger } from 'pino';

/** A write per request would slow short ones, and a reader that stalls must not stop the server. */
const BUFFER = { sync: false, minLength: 8192, maxLength: 2 ** 24, periodicFlush: 50 };
const FLUSH_PATIENCE_MS = 1000;

/** JSON lines on standard output. Call `flushLog` before exiting. */
export function openLog(): Logger {
  const stream = destination(BUFFER);
  // pino calls this at exit, and it tries for ever if the reader has gone.
  stream.flushSync = (): void => {};
  return pino({ timestamp: stdTimeFunctions.isoTime }, stream);
}

export async function flushLog(log: Logger): Promise<void> {
  await Promise.race([new Promise((resolve) => log.flush(resolve)), setTimeout(FLUSH_PATIENCE_MS)]);
}
