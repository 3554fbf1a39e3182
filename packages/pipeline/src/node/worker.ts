// The entry point of every worker thread.
import { once } from 'node:events';
import { workerData } from 'node:worker_threads';
import { describeError } from '../core/errors.js';
import { JobRunner, type JobControl } from './job-runner.js';
import type { Outcome } from './jobs.js';
import {
  JOB_STATE,
  type BatchMessage,
  type BatchTask,
  type JobTask,
  type LiveMessage,
  type LiveTask,
} from './protocol.js';

const runner = new JobRunner(workerData);

/** Stops a job at its next chunk of audio, once the calling thread has set `state` to aborted. */
function watching(state: Int32Array): JobControl {
  const controller = new AbortController();
  const onProgress = (): void => {
    if (Atomics.load(state, 0) === JOB_STATE.aborted) controller.abort();
  };
  onProgress();
  return { signal: controller.signal, onProgress };
}

export default function runJob({ job, state }: JobTask): Promise<Outcome> {
  Atomics.compareExchange(state, 0, JOB_STATE.queued, JOB_STATE.running);
  return runner.run(job, watching(state));
}

export async function helpWithBatch({ jobs, next, state, port }: BatchTask): Promise<void> {
  const control = watching(state);
  for (let index; (index = Atomics.add(next, 0, 1)) < jobs.length;) {
    port.postMessage([index, await runner.run(jobs[index], control)] satisfies BatchMessage);
  }
  await runner.close();
}

export async function trackLive({ format, options, port }: LiveTask): Promise<void> {
  const send = (message: LiveMessage): void => port.postMessage(message);
  const hangUp = new AbortController();
  const { signal } = hangUp;
  port.once('close', () => hangUp.abort());

  async function* pcm(): AsyncGenerator<Uint8Array> {
    for (;;) {
      send({ type: 'pull' });
      const [bytes] = await once(port, 'message', { signal });
      if (bytes === null) return;
      yield bytes;
    }
  }

  try {
    const recognizer = await runner.recognizer(options);
    for await (const event of recognizer.trackLive(
      { ...format, pcm: pcm() },
      { ...options, signal },
    )) {
      send(event);
    }
  } catch (error) {
    send({ type: 'error', error: describeError(error) });
  }
}
