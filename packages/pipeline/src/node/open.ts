import { basename } from 'node:path';
import type { AudioSource } from '@whospoke/dsp';
import { audioFile } from '@whospoke/dsp/node';
import type { MethodName, MethodSettings } from '../methods/index.js';
import type { RecognizerOptions } from '../recognizer/options.js';
import { Recognizer } from '../recognizer/recognizer.js';
import { MemoryStore } from '../store/memory-store.js';
import type { Store } from '../store/store.js';
import { checkStorePath, isPostgresUrl } from './location.js';

export interface StoreOptions {
  /** Make the store if it is not there. By default a missing store is an error. */
  readonly create?: boolean;
}

export interface RecognizerConfig extends StoreOptions {
  /** An SQLite file or a postgres:// URL. Without one, voices are kept in memory. */
  readonly db?: string;
  readonly method?: MethodName;
  readonly settings?: MethodSettings;
  readonly minConfidence?: RecognizerOptions['minConfidence'];
}

/** Opens the store in an SQLite file, or in PostgreSQL for a postgres:// URL. */
export async function openStore(db: string, { create = false }: StoreOptions = {}): Promise<Store> {
  if (isPostgresUrl(db)) return (await import('./sql/postgres.js')).openPostgres(db, create);
  checkStorePath(db);
  return (await import('./sql/sqlite.js')).openSqlite(db, create);
}

/** A recognizer that takes file paths as audio too. */
export class FileRecognizer extends Recognizer<AudioSource | string> {
  protected override sourceOf(audio: AudioSource | string): AudioSource {
    return typeof audio === 'string' ? audioFile(audio) : audio;
  }

  protected override labelOf(audio: AudioSource | string): string | undefined {
    return typeof audio === 'string' ? basename(audio) : super.labelOf(audio);
  }
}

/** Opens a store and a recognizer on it. When done, call `recognizer.store.close()`. */
export async function openRecognizer(
  config: RecognizerConfig = {},
): Promise<Recognizer<AudioSource | string>> {
  const store = config.db === undefined ? new MemoryStore() : await openStore(config.db, config);
  return new FileRecognizer({ ...config, store });
}
