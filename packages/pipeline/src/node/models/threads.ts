import pLimit, { type LimitFunction } from 'p-limit';
import type { Piscina } from 'piscina';
import type { Session, Signature, Tensor } from '../../networks/session.js';
import { requirePeer, threadScript } from '../peers.js';
import type { ModelFile, Provider } from './runtime.js';

/** A thread takes over a tenth of a second to start and load, so shorter work goes without. */
const ALONE_MS = 400;
/** So that the next run is at hand even while the calling thread is busy. */
const RUNS_PER_THREAD = 4;

export interface NetworkSource {
  readonly signature: Signature;
  readonly file: ModelFile;
  readonly provider?: Provider;
}

export interface NetworkTask extends NetworkSource {
  readonly input: Tensor;
}

/**
 * Threads that each make whole runs, started as runs queue up. The runtime's own threads share out
 * single operators, and these networks' are too small for that.
 */
export class NetworkThreads {
  private pool?: Piscina;
  private busyMs = 0;
  private readonly inTurn = pLimit(1);
  private readonly whenThereIsRoom: LimitFunction;

  constructor(private readonly maxThreads: number) {
    this.whenThereIsRoom = pLimit(RUNS_PER_THREAD * maxThreads);
  }

  /** A session that begins on the calling thread, and moves to the others if the work goes on. */
  share(local: Session, source: NetworkSource): Session {
    const running = new Set<Promise<Tensor>>();
    let isClosed = false;
    const runLocally = async (input: Tensor): Promise<Tensor | undefined> => {
      if (this.busyMs > ALONE_MS) return void (await local.close());
      const start = performance.now();
      const output = await local.run(input);
      this.busyMs += performance.now() - start;
      return output;
    };
    return {
      run: async (input) => {
        if (isClosed) throw new Error(`The ${source.signature.kind} network is closed.`);
        const run = this.inTurn(() => runLocally(input)).then(
          (output) => output ?? this.whenThereIsRoom(() => this.runOnThread(source, input)),
        );
        running.add(run);
        return run.finally(() => running.delete(run));
      },
      async close() {
        isClosed = true;
        await Promise.allSettled(running);
        await local.close();
      },
    };
  }

  /** Call it once the sessions are closed, so that no thread is ended within a run. */
  async close(): Promise<void> {
    const { pool } = this;
    this.pool = undefined;
    this.busyMs = 0;
    await pool?.destroy();
  }

  private runOnThread(source: NetworkSource, { data, dims }: Tensor): Promise<Tensor> {
    const { Piscina } = requirePeer('piscina');
    this.pool ??= new Piscina({
      filename: threadScript('#network-worker'),
      execArgv: [],
      minThreads: 0,
      maxThreads: this.maxThreads,
      concurrentTasksPerWorker: RUNS_PER_THREAD,
      atomics: 'disabled',
      idleTimeout: Infinity,
      recordTiming: false,
    });
    // A copy, or all of the buffer behind a view would be sent.
    const copy = data.slice();
    const task: NetworkTask = { ...source, input: { data: copy, dims } };
    return this.pool.run(task, { transferList: [copy.buffer] });
  }
}
