import { WhospokeError } from '../../core/errors.js';
import { storeDamaged, storeNotFound } from '../../store/faults.js';
import { MemoryTables } from '../../store/memory-tables.js';
import { Store } from '../../store/store.js';
import type { Tables } from '../../store/tables.js';
import type { Engine } from './engine.js';
import { FORMAT, createSchema, type Database } from './schema.js';
import { SqlTables } from './sql-tables.js';

/**
 * The store on SQLite or PostgreSQL. The tables are made by the first write, and until then it
 * reads as empty, so a process that is killed at any moment leaves a store that opens.
 */
export class SqlStore extends Store {
  private readonly engine: Engine;
  private hasSchema = false;

  private constructor(engine: Engine) {
    super();
    this.engine = engine;
  }

  static async open(engine: Engine, { mayBeBlank }: { mayBeBlank: boolean }): Promise<Store> {
    const store = new SqlStore(engine);
    try {
      const hasSchema = await store.explained(() => store.findSchema(engine.db));
      if (!hasSchema && !mayBeBlank) throw storeNotFound(engine.location);
      return store;
    } catch (error) {
      await store.close();
      throw error;
    }
  }

  protected read<T>(work: (tables: Tables) => Promise<T>): Promise<T> {
    const { db } = this.engine;
    return this.explained(async () =>
      work((await this.findSchema(db)) ? new SqlTables(db, this.engine) : new MemoryTables()),
    );
  }

  protected write<T>(work: (tables: Tables) => Promise<T>): Promise<T> {
    const engine = this.engine;
    return this.explained(() =>
      engine.db.transaction().execute(async (transaction) => {
        await engine.lock(transaction);
        if (!(await this.findSchema(transaction))) {
          await createSchema(transaction, engine.columnTypes);
        }
        return work(new SqlTables(transaction, engine));
      }),
    );
  }

  close(): Promise<void> {
    return this.engine.db.destroy();
  }

  private async findSchema(db: Database): Promise<boolean> {
    if (this.hasSchema) return true;
    if (!(await this.engine.hasSchema(db))) return false;
    const query = db.selectFrom('whospoke_store').select('format');
    const { format } = await query.executeTakeFirstOrThrow(() => storeDamaged());
    if (format > FORMAT) {
      throw new WhospokeError(
        'newer-format',
        `The store at ${this.engine.location} has format ${format}, and this whospoke reads up ` +
          `to ${FORMAT}. Upgrade it.`,
      );
    }
    return (this.hasSchema = true);
  }

  private async explained<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      throw this.engine.explain(error) ?? error;
    }
  }
}
