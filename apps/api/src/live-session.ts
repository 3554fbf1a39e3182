import { on } from 'node:events';
import type { TrackEvent } from '@whospoke/pipeline';
import type { WebSocket } from 'ws';
import { hungUp, stalled } from './guards/patience.js';
import { invalid, problemOf } from './problems.js';
import type { LiveMessage } from './protocol.js';

type Track = (pcm: AsyncIterable<Uint8Array>, signal: AbortSignal) => AsyncIterable<TrackEvent>;

/** Close codes of RFC 6455. */
const CLOSE = { normal: 1000, goingAway: 1001, refused: 1008, failed: 1011 };

const END_MESSAGE = /^\s*\{\s*"type"\s*:\s*"end"\s*\}\s*$/;

/** One WebSocket's conversation: PCM in, turn events out. */
export class LiveSession {
  private readonly abandoned = new AbortController();

  constructor(
    private readonly socket: WebSocket,
    private readonly stallSeconds: number,
    /** Ends the audio early. The client still gets its summary. */
    private readonly closing: AbortSignal,
  ) {
    const abandon = (): void => this.abandoned.abort(hungUp());
    socket.on('close', abandon).on('error', abandon);
  }

  /** Rejects, after telling the client, with whatever ended the stream before its summary. */
  async run(track: Track): Promise<void> {
    const { signal } = this.abandoned;
    // Listens from now on, as audio may arrive before the tracker asks for it.
    const messages = on(this.socket, 'message', { close: ['close'], highWaterMark: 8 });
    const endAudio = (): boolean => this.socket.emit('message', '{"type":"end"}', false);
    this.closing.addEventListener('abort', endAudio);
    try {
      for await (const event of track(this.audio(messages), signal)) {
        await this.unlessStalled(this.send(event));
      }
      this.socket.close(this.closing.aborted ? CLOSE.goingAway : CLOSE.normal);
    } catch (caught) {
      const error: unknown = signal.aborted ? signal.reason : caught;
      const { status, code, detail } = problemOf(error);
      void this.send({ type: 'error', error: { code, message: detail } });
      this.socket.close(status < 500 ? CLOSE.refused : CLOSE.failed);
      throw error;
    } finally {
      this.closing.removeEventListener('abort', endAudio);
      await messages.return?.();
      // A paused socket would never read the client's answer to the close.
      this.socket.resume();
    }
  }

  private async *audio(messages: AsyncIterator<unknown[]>): AsyncGenerator<Uint8Array> {
    while (!this.closing.aborted) {
      const next = await this.unlessStalled(messages.next());
      if (next.done) return;
      const [data, isBinary] = next.value;
      if (isBinary) yield data as Buffer;
      else if (END_MESSAGE.test(String(data))) return;
      else this.abandoned.abort(invalid('Send PCM as binary messages, then {"type":"end"}.'));
    }
  }

  private send(message: LiveMessage): Promise<unknown> {
    return new Promise((resolve) => this.socket.send(JSON.stringify(message), resolve));
  }

  private unlessStalled<Value>(waiting: Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        this.abandoned.abort(stalled());
        reject(this.abandoned.signal.reason);
      }, this.stallSeconds * 1000);
      waiting.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  }
}
