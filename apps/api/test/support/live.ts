import { once } from 'node:events';
import { WebSocket, type ClientOptions } from 'ws';
import type { LiveMessage } from '../../src/protocol.js';
import type { Server } from './server.js';

/** Rejects with the HTTP status in its message if the handshake is refused. */
export async function openLive(
  server: Server,
  query = '',
  { protocols, path = '/v1/live', ...options }: ClientOptions & { protocols?: string[] } = {},
) {
  const headers = { ...server.headers, ...options.headers };
  const socket = new WebSocket(server.url + path + query, protocols, { ...options, headers });
  const messages: LiveMessage[] = [];
  socket.on('message', (data) => messages.push(JSON.parse(String(data))));
  const closed = new Promise<number>((resolve) => socket.on('close', resolve));
  await once(socket, 'open');
  return {
    socket,
    messages,
    closed,
    /** In pieces of an odd size, so that samples are cut in two. */
    send(pcm: Uint8Array, size = 3201) {
      for (let at = 0; at < pcm.length; at += size) socket.send(pcm.subarray(at, at + size));
    },
    end() {
      socket.send(JSON.stringify({ type: 'end' }));
      return closed;
    },
  };
}
