export { JobQueue, runQueued, type QueueConfig } from './job-queue.js';
export { startWorker, type QueueWorker, type WorkerConfig } from './worker.js';
