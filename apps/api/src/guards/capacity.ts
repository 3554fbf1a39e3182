import { HttpError } from '../problems.js';

/** Admits a bounded number of tasks at a time, and refuses the rest at once. */
export class Capacity {
  private readonly tasks = new Set<Promise<unknown>>();

  constructor(
    private readonly limit: number,
    private readonly what: string,
  ) {}

  get used(): number {
    return this.tasks.size;
  }

  async admit<Result>(task: () => Promise<Result>): Promise<Result> {
    if (this.used >= this.limit) {
      const message = `The server is at its limit of ${this.limit} ${this.what}. Try again shortly.`;
      throw new HttpError(503, 'busy', message, { headers: { 'Retry-After': '1' } });
    }
    const running = task();
    this.tasks.add(running);
    try {
      return await running;
    } finally {
      this.tasks.delete(running);
    }
  }

  /** Resolves when the tasks now under way have ended. */
  async drained(): Promise<void> {
    await Promise.allSettled(this.tasks);
  }
}
