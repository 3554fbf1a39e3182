import { on } from 'node:events';
import type { Response } from 'express';
import { WebSocketServer, type WebSocket } from 'ws';
import { hungUp, stalled } from '../guards/patience.js';
import { HttpError, invalid, problemOf } from '../problems.js';
import { LIVE_PROTOCOL, type LiveMessage } from '../protocol.js';

const MAX_MESSAGE_BYTES = 1_000_000;

/** Close codes of RFC 6455. */
const CLOSE = { normal: 1000, goingAway: 1001, refused: 1008, failed: 1011 };

/** How long a server that is shutting down waits for audio that is on its way. */
const LAST_CALL_MS = 3000;

const handshakes = new WebSocketServer({
  noServer: true,
  clientTracking: false,
  maxPayload: MAX_MESSAGE_BYTES,
  // Left alone, the server would pick the first one offered, which may be the key.
  handleProtocols: (offered) => offered.has(LIVE_PROTOCOL) && LIVE_PROTOCOL,
}).on('wsClientError', ({ message }) => {
  throw invalid(`${message}.`);
});

/** One client's WebSocket, read at the server's pace. */
export class Connection {
  private readonly socket: WebSocket;
  private readonly messages: AsyncIterator<unknown[]>;
  private readonly lost = new AbortController();
  /** Aborts when the client hangs up. What it sent before that can still be received. */
  readonly signal = this.lost.signal;

  constructor(
    response: Response,
    private readonly stallSeconds: number,
  ) {
    this.socket = upgrade(response);
    const lose = (): void => this.lost.abort(hungUp());
    this.socket.on('close', lose).on('error', lose);
    this.messages = on(this.socket, 'message', { close: ['close'], highWaterMark: 8 });
  }

  /** Bytes or text, and undefined when there is no more. */
  async receive(): Promise<Buffer | string | undefined> {
    const { value: [data, isBinary] = [] } = await this.unlessStalled(this.messages.next());
    return isBinary ? data : data?.toString();
  }

  /** `receive` ends after the messages that have arrived by now. */
  stopReceiving(): void {
    this.socket.emit('message');
  }

  /** `receive` ends after those that have been sent by now, which come before the ping's answer. */
  stopReceivingSoon(): void {
    const stop = (): void => this.stopReceiving();
    setTimeout(stop, LAST_CALL_MS).unref();
    this.socket.once('pong', stop).ping();
  }

  /** Resolves when the client has room for it. */
  send(message: LiveMessage): Promise<unknown> {
    return this.unlessStalled(
      new Promise((resolve) => this.socket.send(JSON.stringify(message), resolve)),
    );
  }

  /** Sends without waiting. */
  notify(message: LiveMessage): void {
    this.socket.send(JSON.stringify(message), () => {});
  }

  close(why: 'normal' | 'goingAway' | 'refused' | 'failed'): void {
    this.socket.close(CLOSE[why]);
    void this.messages.return?.();
    // A paused socket would never read the client's answer to the close.
    this.socket.resume();
  }

  fail(error: unknown): void {
    this.notify(errorMessage(error));
    this.close(problemOf(error).status < 500 ? 'refused' : 'failed');
  }

  private unlessStalled<Value>(waiting: Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(stalled()), this.stallSeconds * 1000);
      waiting
        .then(resolve, (error) => reject(this.signal.reason ?? error))
        .finally(() => clearTimeout(timer));
    });
  }
}

export function errorMessage(error: unknown): LiveMessage {
  const { code, detail } = problemOf(error);
  return { type: 'error', error: { code, message: detail } };
}

function upgrade(response: Response): WebSocket {
  const request = response.req;
  if (request.get('upgrade')?.toLowerCase() !== 'websocket') {
    const headers = { Upgrade: 'websocket' };
    throw new HttpError(426, 'upgrade-required', 'This path takes a WebSocket.', { headers });
  }
  let accepted: WebSocket | undefined;
  handshakes.handleUpgrade(
    request,
    request.socket,
    Buffer.alloc(0),
    (socket) => (accepted = socket),
  );
  if (!accepted) throw hungUp();
  response.status(101);
  return accepted;
}
