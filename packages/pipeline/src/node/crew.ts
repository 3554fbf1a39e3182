import { MessageChannel, receiveMessageOnPort, type MessagePort } from 'node:worker_threads';
import type { Job, Outcome } from './jobs.js';
import type { RecognizerConfig } from './open.js';
import { JOB_STATE, type BatchMessage, type BatchTask } from './protocol.js';
import { sharedCell, startWorkers } from './threads.js';

/**
 * The threads that work through one list of jobs. Each takes its next job from a shared counter,
 * so none waits for the calling thread, which is busy with jobs too.
 */
export class Crew {
  /** Finished, and not yet passed on, by index. */
  readonly outcomes = new Map<number, Outcome>();
  private readonly next = sharedCell();
  private readonly state = sharedCell();
  private readonly helpers: { port: MessagePort; done: Promise<void> }[] = [];
  private failure?: unknown;
  private wake = (): void => {};

  constructor(
    private readonly jobs: readonly Job[],
    private readonly config: RecognizerConfig,
  ) {}

  /** The calling thread included. */
  get size(): number {
    return this.helpers.length + 1;
  }

  get untaken(): number {
    return Math.max(0, this.jobs.length - Atomics.load(this.next, 0));
  }

  /** The index of a job for the calling thread, while any is left. */
  take(): number | undefined {
    const index = Atomics.add(this.next, 0, 1);
    return index < this.jobs.length ? index : undefined;
  }

  growTo(size: number): void {
    while (this.size < size) {
      const { port1: port, port2 } = new MessageChannel();
      const thread = startWorkers(this.config, { minThreads: 1, maxThreads: 1 });
      const task: BatchTask = {
        jobs: this.jobs,
        next: this.next,
        state: this.state,
        port: port2,
      };
      const done = thread
        .run(task, { name: 'helpWithBatch', transferList: [port2] })
        .catch((error: unknown) => {
          this.failure = error;
          this.wake();
        })
        .then(() => thread.destroy());
      port.on('message', (message: BatchMessage) => this.receive(message));
      this.helpers.push({ port, done });
    }
  }

  /** Gathers what the helpers have finished, without a turn of the event loop. */
  collect(): void {
    if (this.failure) throw this.failure;
    for (const { port } of this.helpers) {
      for (let next; (next = receiveMessageOnPort(port));) this.receive(next.message);
    }
  }

  /** Waits until a helper has something to report. */
  news(): Promise<void> {
    return new Promise((resolve) => (this.wake = resolve));
  }

  /** Waits for the helpers to stop, as ending a thread could cut off a write to the store. */
  async dismiss(): Promise<void> {
    Atomics.store(this.next, 0, this.jobs.length);
    Atomics.store(this.state, 0, JOB_STATE.aborted);
    for (const { port, done } of this.helpers) {
      await done;
      port.close();
    }
  }

  private receive([index, outcome]: BatchMessage): void {
    this.outcomes.set(index, outcome);
    this.wake();
  }
}
