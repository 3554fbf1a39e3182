import { once, setMaxListeners } from 'node:events';
import type { Server } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import { loadMethod, WhospokeError } from '@whospoke/pipeline';
import { openStore, WorkerPool } from '@whospoke/pipeline/node';
import type { Logger } from 'pino';
import { createApp } from './app.js';
import { Capacity } from './guards/capacity.js';
import { isLoopback } from './guards/loopback.js';
import { createListener } from './listener.js';
import type { Settings } from './settings.js';
import { Uploads } from './upload.js';

export interface RunningServer {
  readonly url: string;
  /** Takes no new connections, finishes what is under way, and closes the store. */
  close(): Promise<void>;
}

export async function startServer(settings: Settings, log: Logger): Promise<RunningServer> {
  const { db, host, port, method, background, threads } = settings;
  checkExposure(settings);
  const store = await openStore(db, { create: true });
  // A store or model that cannot be used should stop the start, rather than each request.
  await store.revision();
  if (background) await loadMethod('ubm', { background });
  // A database gets its tables at the first write. A file that is deleted must not be made again.
  const create = db.includes('://');
  const pool = new WorkerPool({ db, create, method, settings: { background }, threads });
  const jobs = new Capacity(settings.maxJobs, 'uploads');
  const streams = new Capacity(settings.maxStreams, 'live streams');
  const uploads = new Uploads(jobs, settings.maxMegabytes);
  const shutdown = new AbortController();
  const closing = shutdown.signal;
  setMaxListeners(Infinity, closing);

  const app = createApp({ settings, log, store, pool, jobs, streams, uploads, closing });
  const server = createListener(app, settings.stallSeconds).listen(port, host);
  await once(server, 'listening');

  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close(): Promise<void> {
      shutdown.abort();
      await drain(server);
      await Promise.all([jobs.drained(), streams.drained()]);
      await pool.close();
      await store.close();
    },
  };
}

function checkExposure({ host, key }: Settings): void {
  if (!key && !isLoopback(host)) {
    const message = `Others could reach ${host}, so set WHOSPOKE_API_KEY or listen on 127.0.0.1.`;
    throw new WhospokeError('invalid-argument', message);
  }
  if (key && !/^[ -~]+$/.test(key)) {
    const message = 'WHOSPOKE_API_KEY travels in a header, so it must be printable ASCII.';
    throw new WhospokeError('invalid-argument', message);
  }
}

async function drain(server: Server): Promise<void> {
  // Node closes the connections that are idle now, but not those that finish a request later.
  const sweep = setInterval(() => server.closeIdleConnections(), 50);
  server.prependListener('request', (_request, response) => (response.shouldKeepAlive = false));
  await once(server.close(), 'close');
  clearInterval(sweep);
}
