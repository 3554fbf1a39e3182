#!/usr/bin/env node
import { describeError } from '@whospoke/pipeline';
import { collectGarbageLessOften } from '@whospoke/pipeline/node';
import { destination, pino, stdTimeFunctions } from 'pino';
import { readSettings } from './command-line.js';
import { startServer } from './server.js';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** Ctrl-C reaches the server twice under `npm start`: from the terminal, and again from npm. */
const ECHO_MS = 1000;

/** A write per request would slow short ones, and a reader that stalls must not stop the server. */
const LOG_BUFFER = { sync: false, minLength: 8192, maxLength: 2 ** 24, periodicFlush: 50 };

function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of STOP_SIGNALS) process.on(signal, () => resolve());
  });
}

try {
  const log = pino({ timestamp: stdTimeFunctions.isoTime }, destination(LOG_BUFFER));
  const server = await startServer(readSettings(), log);
  const stop = stopRequested();
  collectGarbageLessOften();
  log.info({ url: server.url }, 'listening');
  await stop;
  log.info('finishing what is under way; signal again to stop at once');
  setTimeout(() => stopRequested().then(() => process.exit(1)), ECHO_MS).unref();
  await server.close();
  log.info('stopped');
} catch (error) {
  console.error(`whospoke-api: ${describeError(error).message}`);
  process.exit(2);
}
