#!/usr/bin/env node
import { describeError } from '@whospoke/pipeline';
import { collectGarbageLessOften } from '@whospoke/pipeline/node';
import { readSettings } from './command-line.js';
import { printInvitation, tokenFileOf } from './guards/token.js';
import { flushLog, openLog } from './log.js';
import { startServer } from './server.js';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** Ctrl-C reaches the server twice under `npm start`: from the terminal, and again from npm. */
const ECHO_MS = 1000;

function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of STOP_SIGNALS) process.on(signal, () => resolve());
  });
}

try {
  const log = openLog();
  const settings = readSettings();
  const server = await startServer(settings, log);
  const stop = stopRequested();
  collectGarbageLessOften();
  const { url, method, token } = server;
  log.info({ url, method }, 'listening');
  if (token) printInvitation(url, token, tokenFileOf(settings));
  await stop;
  log.info('finishing what is under way; signal again to stop at once');
  setTimeout(() => stopRequested().then(() => process.exit(1)), ECHO_MS).unref();
  await server.close();
  log.info('stopped');
  await flushLog(log);
  process.exit(0);
} catch (error) {
  console.error(`whospoke-api: ${describeError(error).message}`);
  process.exit(2);
}
