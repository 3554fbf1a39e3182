import { basename, resolve } from 'node:path';
import type { AudioSource } from '@whospoke/dsp';
import { audioFile } from '@whospoke/dsp/node';
import { checkDecisionSettings } from '../identification/decision.js';
import { Recognizer } from '../recognizer/recognizer.js';
import { MemoryStore } from '../store/memory-store.js';
import type { Store } from '../store/store.js';
import { recognizerOptions, type MethodConfig } from './config.js';
import { checkStorePath, isPostgresUrl } from './location.js';

export interface StoreOptions {
  /** Make the store if it is not there. By default a missing store is an error. */
  readonly create?: boolean;
}

export interface RecognizerConfig extends StoreOptions, MethodConfig {
  /** An SQLite file or a postgres:// URL. Without one, voices are kept in memory. */
  readonly db?: string;
}

/**
 * Opens the store in an SQLite file, or in PostgreSQL for a postgres:// URL.
 *
 * @example
 * const store = await openStore('voices.db');
 * console.log(await store.list());
 * await store.close();
 */
export async function openStore(db: string, { create = false }: StoreOptions = {}): Promise<Store> {
  if (isPostgresUrl(db)) return (await import('./sql/postgres.js')).openPostgres(db, create);
  checkStorePath(db);
  return (await import('./sql/sqlite.js')).openSqlite(db, create);
}

/** A recognizer that takes file paths as audio too. */
export class FileRecognizer extends Recognizer<AudioSource | string> {
  protected override readonly openFile = audioFile;
  protected override readonly pathOf = (audio: AudioSource | string): string | undefined =>
    typeof audio === 'string' ? resolve(audio) : undefined;

  protected override sourceOf(audio: AudioSource | string): AudioSource {
    return typeof audio === 'string' ? audioFile(audio) : audio;
  }

  protected override labelOf(audio: AudioSource | string): string | undefined {
    return typeof audio === 'string' ? basename(audio) : super.labelOf(audio);
  }
}

/**
 * A recognizer on a store that stays its caller's to close.
 *
 * @internal
 */
export function recognizerOn(store: Store, config: MethodConfig): FileRecognizer {
  return new FileRecognizer({ ...recognizerOptions(config), store });
}

class StoreOwningRecognizer extends FileRecognizer {
  override async close(): Promise<void> {
    await super.close().finally(() => this.store.close());
  }
}

/**
 * Opens a store and a recognizer on it. The networks are downloaded when they are first needed.
 *
 * @example
 * const recognizer = await openRecognizer({ db: 'voices.db', create: true });
 * await recognizer.enroll('Ada', ['ada-1.wav', 'ada-2.m4a']);
 * await recognizer.close();
 */
export async function openRecognizer(
  config: RecognizerConfig = {},
): Promise<Recognizer<AudioSource | string>> {
  checkDecisionSettings(config);
  const store = config.db === undefined ? new MemoryStore() : await openStore(config.db, config);
  return new StoreOwningRecognizer({ ...recognizerOptions(config), store });
}
