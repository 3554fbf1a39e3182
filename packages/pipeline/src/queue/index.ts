/**
 * Jobs across machines, through BullMQ on PostgreSQL.
 *
 * @module @whospoke/pipeline/queue
 */

export { JobQueue, runQueued, type QueueConfig } from './job-queue.js';
export { startWorker, type QueueWorker, type WorkerConfig } from './worker.js';
