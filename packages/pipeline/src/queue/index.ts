export { runQueued, type QueueConfig } from './run-queued.js';
export { startWorker, type QueueWorker, type WorkerConfig } from './worker.js';
