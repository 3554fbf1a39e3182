import type { WhospokeError } from '../../core/errors.js';
import type { ColumnTypes, Database } from './schema.js';

/** What SQLite and PostgreSQL do differently. */
export interface Engine {
  /** Names the store in messages. Never holds a password. */
  readonly location: string;
  readonly db: Database;
  readonly columnTypes: ColumnTypes;
  /** Whether our tables exist. Throws where the database is not ours to add them to. */
  hasSchema(db: Database): Promise<boolean>;
  /** Keeps other writers out until the transaction ends. */
  lock(transaction: Database): Promise<void>;
  /** Clears what the database still holds of names that the transaction deleted. */
  scrubNames(transaction: Database): Promise<void>;
  /** The driver's error in the user's terms, if it is the driver's. */
  explain(error: unknown): WhospokeError | undefined;
}
