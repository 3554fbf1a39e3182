// The jobs that analyse saved conversations. The store says which are due, so none is ever lost.
import { describeError, type Conversation, type Conversations } from '@whospoke/pipeline';
import {
  isPostgresUrl,
  type JobAudio,
  type PoolConfig,
  type WorkerPool,
} from '@whospoke/pipeline/node';
import type { JobQueue } from '@whospoke/pipeline/queue';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import type { Job } from './schemas/results.js';

/** How often the store is asked for work that a server has left behind. */
const SWEEP_MS = 3000;
/** A live session writes at least every second. After this long without, its server has died. */
const ABANDONED_SECONDS = 10;
/** Of a job that fails through no fault of its audio or of the store. */
const MAX_ATTEMPTS = 3;

type Backend = Pick<JobQueue, 'run' | 'close'>;

interface Run {
  readonly stop: AbortController;
  readonly ended: Promise<void>;
  /** Undefined while it waits. */
  progress?: number;
}

/** Tells one request for a conversation's analysis from the next. */
const requestKey = ({ id, request }: Conversation): string => `${id}-${request}`;

export class Analyses {
  /** The conversations that this server is recording. */
  readonly recording = new Set<string>();
  private readonly runs = new Map<string, Run>();
  private readonly attempts = new Map<string, number>();
  private timer?: NodeJS.Timeout;
  private sweeping?: Promise<void>;
  private isClosed = false;

  constructor(
    private readonly backend: Backend,
    private readonly conversations: Conversations<JobAudio>,
    private readonly log: Logger,
  ) {}

  /** Takes up what is pending or was being recorded, now and from now on. */
  resume(): void {
    this.sweeping = this.sweep()
      // `/readyz` tells of a store that is down, and the next sweep tries again.
      .catch((error: unknown) => this.log.debug({ err: error }, 'sweep failed'))
      .then(() => {
        if (!this.isClosed) this.timer = setTimeout(() => this.resume(), SWEEP_MS);
      });
  }

  start(conversation: Conversation): void {
    const key = requestKey(conversation);
    if (this.isClosed || conversation.state !== 'pending' || this.runs.has(key)) return;
    const stop = new AbortController();
    const onProgress = (fraction: number): void => void (run.progress = fraction);
    const ended = this.backend
      .run(
        { kind: 'analyze', conversation: conversation.id },
        { id: key, signal: stop.signal, onProgress },
      )
      .then(
        () => void this.attempts.delete(key),
        (error: unknown) =>
          stop.signal.aborted ? undefined : this.noteFailure(conversation, error),
      )
      .catch((error: unknown) => this.log.error({ err: error }, 'analysis failed'))
      .finally(() => this.runs.delete(key));
    const run: Run = { stop, ended };
    this.runs.set(key, run);
  }

  /** Stops the work on a conversation whose request has been cancelled, replaced or erased. */
  stop(id: string, { except }: { except?: Conversation } = {}): void {
    for (const [key, { stop }] of this.runs) {
      if (key.startsWith(`${id}-`) && key !== (except && requestKey(except))) stop.abort();
    }
  }

  jobOf(conversation: Conversation): Job {
    const { id, state, error } = conversation;
    if (state === 'ready') return { id, state: 'done', progress: 1 };
    if (state === 'recording') return { id, state, progress: 0 };
    if (state === 'failed') {
      return { id, state: error?.code === 'aborted' ? 'cancelled' : state, progress: 0, error };
    }
    const progress = this.runs.get(requestKey(conversation))?.progress;
    if (progress === undefined) return { id, state: 'queued', progress: 0 };
    return { id, state: 'running', progress: Number(progress.toFixed(3)) };
  }

  /** What is stopped here stays pending, for another replica or for the next start. */
  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.timer);
    for (const { stop } of this.runs.values()) stop.abort();
    await Promise.all([this.sweeping, ...[...this.runs.values()].map(({ ended }) => ended)]);
    await this.backend.close();
  }

  private async sweep(): Promise<void> {
    const { conversations } = this;
    for (const conversation of (await conversations.list({ state: 'pending' })).reverse()) {
      this.start(conversation);
    }
    for (const { id } of await conversations.list({ state: 'recording' })) {
      if (this.recording.has(id)) continue;
      const finished = await conversations.finishRecording(id, { idleSeconds: ABANDONED_SECONDS });
      if (finished) this.start(finished);
    }
  }

  /** Bad audio has failed its conversation already. Anything else is left for a sweep to retry. */
  private async noteFailure(conversation: Conversation, cause: unknown): Promise<void> {
    const [key, { code, message }] = [requestKey(conversation), describeError(cause)];
    const pending = await this.conversations.list({ state: 'pending' });
    const attempts = (this.attempts.get(key) ?? 0) + Number(code !== 'store-unavailable');
    this.attempts.delete(key);
    if (!pending.some((other) => requestKey(other) === key)) return;
    this.log.error({ err: cause, attempts }, 'analysis failed');
    if (attempts < MAX_ATTEMPTS) this.attempts.set(key, attempts);
    else await this.conversations.cancel(conversation.id, { code, message });
  }
}

/** The pool with SQLite. With PostgreSQL, the queue, for which every server is a worker too. */
export async function openBackend(
  config: PoolConfig & { readonly db: string },
  pool: WorkerPool,
  log: Logger,
): Promise<Backend> {
  // One thread is left to the requests that someone is waiting for.
  const threads = Math.max(1, pool.threads - 1);
  const limit = pLimit(threads);
  const local: Backend = {
    run: (job, control) => limit(() => pool.run(job, control)),
    close: async () => {},
  };
  if (!isPostgresUrl(config.db)) return local;

  const { JobQueue, startWorker } = await import('@whospoke/pipeline/queue');
  // A role may be allowed the store's tables, and not a schema for the queue's.
  const queue = await JobQueue.open({ ...config, storeOnly: true }).catch((error: unknown) => {
    console.error(
      `warning: Analyses run on this server, without the queue. ${describeError(error).message}`,
    );
  });
  if (!queue) return local;
  const worker = await startWorker({
    ...config,
    threads,
    storeOnly: true,
    background: config.settings?.background,
    onError: ({ code, message }) => log.warn({ code }, message),
  });
  return {
    run: (job, control) => queue.run(job, control),
    close: () => queue.close().finally(() => worker.close()),
  };
}
