// The entry point of every worker thread.
import { once } from 'node:events';
import { workerData } from 'node:worker_threads';
import { describeError } from '../core/errors.js';
import { reportOf, type JobReport } from './jobs.js';
import { LocalRunner } from './runner.js';
import { POLL_MS } from './worker-pool.js';
import type { JobTask, LiveMessage, LiveTask } from './worker-pool.js';

const runner = new LocalRunner(workerData);

export default async function runJob(task: JobTask): Promise<JobReport> {
  const { job, isAborted, progress, notesSkippedTracks } = task;
  const stop = new AbortController();
  const heedAbort = (): void => void (Atomics.load(isAborted, 0) && stop.abort());
  const onProgress = (fraction: number): void => {
    progress[0] = fraction;
    heedAbort();
  };
  heedAbort();
  // Audio of unknown length reports no progress.
  const timer = setInterval(heedAbort, POLL_MS);
  const control = { signal: stop.signal, onProgress };
  const report = await reportOf((own) => runner.run(job, own), control, notesSkippedTracks);
  clearInterval(timer);
  return report;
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
    const events = recognizer.trackLive({ ...format, pcm: pcm() }, { ...options, signal });
    for await (const event of events) send(event);
  } catch (error) {
    send({ type: 'error', error: describeError(error) });
  }
}
