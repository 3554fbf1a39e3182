import type { Conversations, MethodName, Store, Voices } from '@whospoke/pipeline';
import type { JobAudio, WorkerPool } from '@whospoke/pipeline/node';
import type { Logger } from 'pino';
import type { Analyses } from './analyses.js';
import type { Capacity } from './guards/capacity.js';
import type { Keys } from './guards/keys.js';
import type { Settings } from './settings.js';
import type { Uploads } from './upload.js';

/** What the routes work with. The server owns these, and closes them. */
export interface Services {
  readonly settings: Settings;
  readonly log: Logger;
  readonly keys: Keys;
  /** Settled at the start, with the networks. */
  readonly defaultMethod: MethodName;
  readonly methods: readonly MethodName[];
  readonly store: Store;
  readonly conversations: Conversations<JobAudio>;
  readonly voices: Voices<JobAudio>;
  readonly analyses: Analyses;
  readonly pool: WorkerPool;
  readonly jobs: Capacity;
  readonly streams: Capacity;
  readonly uploads: Uploads;
  /** Aborts when the server begins to shut down. */
  readonly closing: AbortSignal;
}
