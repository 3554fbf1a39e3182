import { createRequire } from 'node:module';
import type { Piscina } from 'piscina';
import { oneAtATime } from '../../core/one-at-a-time.js';
import type { Session, Signature, Tensor } from '../../networks/session.js';
import { requirePeer } from '../peers.js';
import type { ModelFile, Provider } from './runtime.js';

/** A thread takes about a quarter of a second to start and load, so shorter work goes without. */
const ALONE_MS = 750;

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
  private readonly inTurn = oneAtATime();

  constructor(private readonly maxThreads: number) {}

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
        // A copy, or all of the buffer behind a view would be sent.
        const copy = { ...input, data: input.data.slice() };
        const run = this.inTurn(() => runLocally(copy)).then(
          (output) => output ?? this.runOnThread({ ...source, input: copy }),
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

  private runOnThread(task: NetworkTask): Promise<Tensor> {
    const { Piscina } = requirePeer('piscina');
    this.pool ??= new Piscina({
      filename: createRequire(import.meta.url).resolve('#network-worker'),
      execArgv: [],
      minThreads: 0,
      maxThreads: this.maxThreads,
      // The next run is at hand even while the calling thread is busy.
      concurrentTasksPerWorker: 4,
      atomics: 'disabled',
      idleTimeout: Infinity,
      recordTiming: false,
    });
    return this.pool.run(task, { transferList: [task.input.data.buffer as ArrayBuffer] });
  }
}
