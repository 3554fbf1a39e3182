import { createRequire } from 'node:module';
import type { Piscina } from 'piscina';
import { checkWhole } from '../core/checks.js';
import type { RecognizerConfig } from './open.js';
import { requirePeer } from './peers.js';

const MAX_THREADS = 256;

type ThreadOptions = ConstructorParameters<typeof Piscina>[0];

/** Threads that run the exports of worker.ts, each with its own connection to the store. */
export function startThreads(config: RecognizerConfig, options: ThreadOptions): Piscina {
  const { db, create, method, settings, minConfidence } = config;
  const { Piscina } = requirePeer('piscina');
  return new Piscina({
    filename: createRequire(import.meta.url).resolve('#worker'),
    workerData: { db, create, method, settings, minConfidence } satisfies RecognizerConfig,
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
