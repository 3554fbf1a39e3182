// `process.exit` ends all threads, and one that is then inside the runtime aborts the process.
// So the main thread's exit waits for the calls under way, and no more are begun.
import { getEnvironmentData, isMainThread, setEnvironmentData } from 'node:worker_threads';

const KEY = 'whospoke.exit-guard';
const [CALLS, IS_EXITING] = [0, 1];
const MAX_WAIT_MS = 10_000;

const sharedCells = (): Int32Array | undefined => getEnvironmentData(KEY) as Int32Array | undefined;

/** Guards the threads that are started from now on. */
export function guardExit(): void {
  if (!isMainThread || sharedCells()) return;
  const cells = new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT));
  setEnvironmentData(KEY, cells);
  process.on('exit', () => {
    Atomics.store(cells, IS_EXITING, 1);
    for (let calls; (calls = Atomics.load(cells, CALLS)) > 0;) {
      if (Atomics.wait(cells, CALLS, calls, MAX_WAIT_MS) === 'timed-out') return;
    }
  });
}

/** Makes a call into the runtime, during which the process does not exit. */
export async function holdingExit<Result>(call: () => Promise<Result>): Promise<Result> {
  const cells = isMainThread ? undefined : sharedCells();
  if (!cells) return call();
  Atomics.add(cells, CALLS, 1);
  try {
    if (!Atomics.load(cells, IS_EXITING)) return await call();
  } finally {
    Atomics.sub(cells, CALLS, 1);
    Atomics.notify(cells, CALLS);
  }
  return new Promise(() => {});
}
