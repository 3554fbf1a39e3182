import { oneAtATime } from '../core/one-at-a-time.js';
import { MemoryTables } from './memory-tables.js';
import { Store } from './store.js';
import type { Tables } from './tables.js';

/** A store that lasts as long as the program. `export` and `import` carry it further. */
export class MemoryStore extends Store {
  private tables = new MemoryTables();
  private readonly inTurn = oneAtATime();

  protected read<T>(work: (tables: Tables) => Promise<T>): Promise<T> {
    return work(this.tables);
  }

  protected write<T>(work: (tables: Tables) => Promise<T>): Promise<T> {
    return this.inTurn(async () => {
      const draft = this.tables.copy();
      const result = await work(draft);
      this.tables = draft;
      return result;
    });
  }

  async close(): Promise<void> {}
}
