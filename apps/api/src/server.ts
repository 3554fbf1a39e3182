import { once, setMaxListeners } from 'node:events';
import { isIPv6, type AddressInfo } from 'node:net';
import { loadMethod, METHOD_NAMES, WhospokeError, type MethodName } from '@whospoke/pipeline';
import {
  isPostgresUrl,
  openStore,
  pinConfig,
  recognizerOn,
  WorkerPool,
  type MethodConfig,
} from '@whospoke/pipeline/node';
import type { Logger } from 'pino';
import { Analyses, openBackend } from './analyses.js';
import { createApp } from './app.js';
import { Capacity } from './guards/capacity.js';
import { Keys } from './guards/keys.js';
import { isLoopback } from './guards/loopback.js';
import { loadToken, tokenFileOf } from './guards/token.js';
import { createListener, drainerOf } from './listener.js';
import type { Settings } from './settings.js';
import { Uploads } from './upload.js';

export interface RunningServer {
  readonly url: string;
  readonly method: string;
  /** Unless there is a key. */
  readonly token?: string;
  /** Takes no new connections, finishes what is under way, and closes the store. */
  close(): Promise<void>;
}

export async function startServer(settings: Settings, log: Logger): Promise<RunningServer> {
  const { db, host, port, background, threads, key } = settings;
  checkKeys(settings);
  const fullKey = key || (await loadToken(tokenFileOf(settings)));
  const store = await openStore(db, { create: true });
  // A store or model that cannot be used should stop the start, rather than each request.
  await store.revision();
  if (background) await loadMethod('ubm', { background });
  const chosen = await chooseMethod(settings);
  // A database gets its tables at the first write. A file that is deleted must not be made again.
  const config = { ...chosen.config, db, create: isPostgresUrl(db), threads };
  const pool = new WorkerPool(config);
  const recognizer = recognizerOn(store, config);
  const { conversations, voices } = recognizer;
  const analyses = new Analyses(await openBackend(config, pool, log), conversations, log);
  const jobs = new Capacity(settings.maxJobs, 'uploads');
  const streams = new Capacity(settings.maxStreams, 'live streams');
  const shutdown = new AbortController();
  setMaxListeners(Infinity, shutdown.signal);

  const app = createApp({
    settings,
    log,
    keys: new Keys(fullKey, settings),
    defaultMethod: config.method as MethodName,
    methods: chosen.methods,
    store,
    conversations,
    voices,
    analyses,
    pool,
    jobs,
    streams,
    uploads: new Uploads(pool, jobs, settings.maxMegabytes),
    closing: shutdown.signal,
  });
  const server = createListener(app, settings.stallSeconds).listen(port, host);
  const drain = drainerOf(server);
  await once(server, 'listening');
  analyses.resume();

  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    method: config.method,
    token: key ? undefined : fullKey,
    async close(): Promise<void> {
      shutdown.abort();
      await Promise.all([drain(), analyses.close()]);
      await Promise.all([jobs.drained(), streams.drained()]);
      await Promise.all([pool.close(), recognizer.close()]);
      await store.close();
    },
  };
}

/** Once, so that no later download or failure can change the method in mid-service. */
async function chooseMethod({
  method,
  background,
  models,
  provider,
}: Settings): Promise<{ config: MethodConfig & { method: string }; methods: MethodName[] }> {
  let isDownloading = false;
  const onDownload = (): void => {
    if (!isDownloading) console.error('Downloading the models, once.');
    isDownloading = true;
  };
  const config = await pinConfig(
    { method, settings: { background }, models, provider, onDownload },
    { methods: METHOD_NAMES },
  );
  return {
    config,
    methods: METHOD_NAMES.filter((name) => name !== 'neural' || config.models.embedding),
  };
}

function checkKeys({ host, key, recognitionKey }: Settings): void {
  const refuse = (message: string): never => {
    throw new WhospokeError('invalid-argument', message);
  };
  if (!key && !isLoopback(host)) {
    refuse(`Others could reach ${host}, so set WHOSPOKE_API_KEY or listen on 127.0.0.1.`);
  }
  for (const [name, value = ''] of [
    ['WHOSPOKE_API_KEY', key],
    ['WHOSPOKE_RECOGNITION_KEY', recognitionKey],
  ]) {
    if (/[^ -~]/.test(value)) refuse(`${name} travels in a header, so it must be printable ASCII.`);
  }
  if (key && key === recognitionKey) {
    refuse('WHOSPOKE_RECOGNITION_KEY must differ from WHOSPOKE_API_KEY.');
  }
}
