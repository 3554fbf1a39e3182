/**
 * Files, SQLite and PostgreSQL stores, the networks' download, batches and threads.
 *
 * @module @whospoke/pipeline/node
 */

export { audioFile } from '@whospoke/dsp/node';
export { pinConfig, type MethodConfig } from './config.js';
export {
  openRecognizer,
  openStore,
  recognizerOn,
  type RecognizerConfig,
  type StoreOptions,
} from './open.js';
export { runBatch, type BatchConfig } from './batch.js';
export { isPostgresUrl } from './location.js';
export { makeFolder } from './folders.js';
export { collectGarbageLessOften } from './heap.js';
export type { Job, JobAudio, JobResult, Outcome } from './jobs.js';
export type { Runner } from './runner.js';
export { WorkerPool, type LiveOptions, type PoolConfig } from './worker-pool.js';
export type { DownloadProgress } from './models/hub.js';
export { openNetworks } from './models/open.js';
export {
  pullModels,
  resolveModels,
  type ModelOptions,
  type ResolvedModels,
} from './models/resolve.js';
