import { createRequire } from 'node:module';
import type { Piscina } from 'piscina';
import { checkWhole } from '../core/checks.js';
import type { RecognizerConfig } from './open.js';
import { requirePeer } from './peers.js';

const MAX_THREADS = 256;

type ThreadOptions = ConstructorParameters<typeof Piscina>[0];

/** Threads that run the exports of worker.ts, each with its own connection to the store. */
export function startWorkers(config: RecognizerConfig, options: ThreadOptions): Piscina {
  const { db, create, method, settings, minConfidence } = config;
  const workerData: RecognizerConfig = { db, create, method, settings, minConfidence };
  return startThreads('#worker', { workerData, ...options });
}

/** `entry` is one of the `imports` in package.json. */
export function startThreads(entry: string, options: ThreadOptions): Piscina {
  const { Piscina } = requirePeer('piscina');
  return new Piscina({
    filename: createRequire(import.meta.url).resolve(entry),
    // Flags such as --input-type or --inspect are the program's, and can stop a thread starting.
    execArgv: [],
    // An idle thread's event loop must run, to notice a closed connection and to free memory.
    atomics: 'disabled',
    idleTimeout: Infinity,
    recordTiming: false,
    ...options,
  });
}

export function checkThreads(threads: number | undefined): void {
  checkWhole('The number of threads', threads, 1, MAX_THREADS);
}

/** An integer that threads share. */
export function sharedCell(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
}
