import type { Store } from '@whospoke/pipeline';
import type { WorkerPool } from '@whospoke/pipeline/node';
import type { Logger } from 'pino';
import type { Capacity } from './guards/capacity.js';
import type { Settings } from './settings.js';
import type { Uploads } from './upload.js';

/** What the routes work with. The server owns these, and closes them. */
export interface Services {
  readonly settings: Settings;
  readonly log: Logger;
  readonly store: Store;
  readonly pool: WorkerPool;
  readonly jobs: Capacity;
  readonly streams: Capacity;
  readonly uploads: Uploads;
  /** Aborts when the server begins to shut down. */
  readonly closing: AbortSignal;
}
