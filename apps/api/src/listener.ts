import { once } from 'node:events';
import {
  createServer,
  IncomingMessage,
  ServerResponse,
  type Server,
  type ServerOptions,
} from 'node:http';
import type { Socket } from 'node:net';
import type { Express } from 'express';

/** However steadily it trickles in, an upload must be complete after this long. */
const UPLOAD_DEADLINE_MS = 3_600_000;

/** Past the minute for which load balancers reuse an idle connection, so that they close first. */
const KEEP_ALIVE_MS = 75_000;

/**
 * Classes whose instances are born with the app's prototypes. Express would otherwise swap them in
 * on every request, which defeats V8's optimisation of all the code that touches it.
 */
function messageClasses(app: Express): ServerOptions {
  class Request extends IncomingMessage {
    // Node treats any offer to upgrade as taken, and then leaves the body unread. Java's client and
    // `curl --http2` offer HTTP/2 with ordinary uploads, so only WebSockets may count.
    get upgrade(): boolean {
      return this.method === 'GET' && this.headers.upgrade?.toLowerCase() === 'websocket';
    }

    set upgrade(_offered: boolean) {}
  }
  class Response extends ServerResponse {}
  app.request = Object.setPrototypeOf(Request.prototype, app.request);
  app.response = Object.setPrototypeOf(Response.prototype, app.response);
  return { IncomingMessage: Request, ServerResponse: Response as typeof ServerResponse };
}

/** An HTTP server that sends everything through the app, so that one set of guards covers it all. */
export function createListener(app: Express, stallSeconds: number): Server {
  const server = createServer(
    { ...messageClasses(app), requestTimeout: UPLOAD_DEADLINE_MS, keepAliveTimeout: KEEP_ALIVE_MS },
    app,
  );
  server.setTimeout(stallSeconds * 1000);
  // The app invites the body only once the request has passed the guards.
  server.on('checkContinue', app);
  server.on('upgrade', (request: IncomingMessage, socket: Socket, head: Buffer) => {
    socket.on('error', () => socket.destroy()).unshift(head);
    const response = new ServerResponse(request);
    response.shouldKeepAlive = false;
    response.once('finish', () => socket.destroySoon()).assignSocket(socket);
    app(request, response);
  });
  return server;
}

/** Gives the function that takes no more connections, and waits for the requests under way. */
export function drainerOf(server: Server): () => Promise<void> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) =>
    sockets.add(socket.once('close', () => sockets.delete(socket))),
  );

  // Node closes the connections that are idle now. It waits for those that finish a request later,
  // and for those that a browser has opened in advance and never used.
  function closeIdle(): void {
    server.closeIdleConnections();
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
  }

  return async () => {
    const sweep = setInterval(closeIdle, 50);
    server.prependListener('request', (_request, response) => (response.shouldKeepAlive = false));
    await once(server.close(), 'close');
    clearInterval(sweep);
  };
}
