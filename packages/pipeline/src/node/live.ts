import { on } from 'node:events';
import { MessageChannel } from 'node:worker_threads';
import type { Piscina } from 'piscina';
import { errorFrom } from '../core/errors.js';
import { type TrackEvent } from '../core/timeline.js';
import type { LiveMessage, LiveOptions, LiveTask, PcmSource } from './protocol.js';

/** Feeds a stream to a tracker on one of `threads`, as fast as that asks for it. */
export async function* trackOnThread(
  threads: Piscina,
  { pcm, ...format }: PcmSource,
  { signal: callerSignal, ...options }: LiveOptions,
): AsyncGenerator<TrackEvent> {
  const { port1: port, port2 } = new MessageChannel();
  const failure = new AbortController();
  const fail = (error: unknown): void => failure.abort(error);
  const signal = callerSignal ? AbortSignal.any([callerSignal, failure.signal]) : failure.signal;
  const chunks = pcm[Symbol.asyncIterator]();
  const feed = async (): Promise<void> => {
    const next = await chunks.next();
    // A copy, or all of the buffer behind a small view would be sent.
    port.postMessage(next.done ? null : new Uint8Array(next.value));
  };

  try {
    const task: LiveTask = { format, options, port: port2 };
    threads.run(task, { name: 'trackLive', transferList: [port2] }).catch(fail);
    for await (const [message] of on(port, 'message', { signal }) as AsyncIterable<[LiveMessage]>) {
      if (message.type === 'error') throw errorFrom(message.error);
      if (message.type === 'pull') feed().catch(fail);
      else yield message;
      if (message.type === 'summary') return;
    }
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    port.close();
    // Not awaited: a source that is waiting for its next chunk returns only once that has come.
    chunks.return?.().catch(fail);
  }
}
