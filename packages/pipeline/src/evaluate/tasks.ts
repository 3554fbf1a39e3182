import { availableParallelism } from 'node:os';
import { checkThreads, startThreads } from '../node/threads.js';
import { openBench, type Setup, type Tasks } from './bench.js';
import type { Failure } from './failure.js';

/** A thread takes as long to start and warm up as this many tasks. */
const MIN_TASKS_PER_THREAD = 8;

export type Input<Kind extends keyof Tasks> = Parameters<Tasks[Kind]>[0];
export type Output<Kind extends keyof Tasks> = Awaited<ReturnType<Tasks[Kind]>>;

export interface Task<Kind extends keyof Tasks = keyof Tasks> {
  readonly kind: Kind;
  readonly input: Input<Kind>;
}

export interface TaskResult<Kind extends keyof Tasks = keyof Tasks> {
  readonly output: Output<Kind>;
  readonly failures: readonly Failure[];
}

export async function perform<Kind extends keyof Tasks>(
  bench: Tasks,
  { kind, input }: Task<Kind>,
): Promise<TaskResult<Kind>> {
  const failures: Failure[] = [];
  const task = bench[kind] as (input: Input<Kind>, failures: Failure[]) => Promise<Output<Kind>>;
  return { output: await task(input, failures), failures };
}

/** Performs one kind of task on every input, on several threads if there are enough of them. */
export async function performAll<Kind extends keyof Tasks>(
  setup: Setup,
  kind: Kind,
  inputs: readonly Input<Kind>[],
  maxThreads: number = availableParallelism(),
  onProgress: (fraction: number) => void,
): Promise<TaskResult<Kind>[]> {
  checkThreads(maxThreads);
  const threads = Math.min(maxThreads, Math.floor(inputs.length / MIN_TASKS_PER_THREAD));
  const results = new Array<TaskResult<Kind>>(inputs.length);
  const queue = inputs.entries();
  let done = 0;
  const drain = async (run: (task: Task<Kind>) => Promise<TaskResult<Kind>>): Promise<void> => {
    for (const [index, input] of queue) {
      results[index] = await run({ kind, input });
      onProgress(++done / inputs.length);
    }
  };

  if (threads < 2) {
    const bench = await openBench(setup);
    await drain((task) => perform(bench, task));
    return results;
  }
  const pool = startThreads('#evaluate-worker', {
    workerData: setup,
    minThreads: threads,
    maxThreads: threads,
  });
  try {
    await Promise.all(Array.from({ length: threads }, () => drain((task) => pool.run(task))));
    return results;
  } finally {
    await pool.destroy();
  }
}
