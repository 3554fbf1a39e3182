import { oneAtATime } from '../core/one-at-a-time.js';
import type { Method } from '../methods/method.js';
import { speakerNotFound, storeDamaged } from '../store/faults.js';
import { speakerName } from '../store/names.js';
import type { Store } from '../store/store.js';
import type { SpeakerRow } from '../store/tables.js';
import { ModelCache, SnapshotOutdated, type Snapshot } from './model-cache.js';
import type { Roster } from './roster.js';

const REMEMBERED_ROSTERS = 16;

/** Rosters that follow the store. While nothing changes, one costs a single query. */
export class Rosters {
  private readonly store: Store;
  private readonly cache: ModelCache;
  private readonly inTurn = oneAtATime();
  private snapshot: Snapshot = { revision: -1, voices: [] };
  /** Least recently used first. */
  private readonly remembered = new Map<string, Roster | undefined>();

  constructor(
    store: Store,
    readonly method: Method,
  ) {
    this.store = store;
    this.cache = new ModelCache(store, method);
  }

  /** The people named, or else everyone. Undefined if that is nobody. */
  of(speakers?: readonly string[]): Promise<Roster | undefined> {
    const names = speakers && [...new Set(speakers.map(speakerName))].sort();
    const key = JSON.stringify(names ?? null);
    return this.current(async () => {
      const roster =
        this.remembered.get(key) ?? (await this.build(named(this.snapshot.voices, names)));
      this.remembered.delete(key);
      this.remembered.set(key, roster);
      const [oldest] = this.remembered.keys();
      if (this.remembered.size > REMEMBERED_ROSTERS) this.remembered.delete(oldest);
      return roster;
    });
  }

  /** Makes a choice among those enrolled now, and adds the roster of the `chosen`, if there are any. */
  choose<Choice extends { readonly chosen: readonly SpeakerRow[] }>(
    choiceOf: (everyone: readonly SpeakerRow[]) => Choice,
  ): Promise<Choice & { roster?: Roster }> {
    return this.current(async () => {
      const choice = choiceOf(this.snapshot.voices);
      return { ...choice, roster: await this.build(choice.chosen) };
    });
  }

  private async build(chosen: readonly SpeakerRow[]): Promise<Roster | undefined> {
    return chosen.length > 0 ? this.cache.roster(this.snapshot, chosen) : undefined;
  }

  private current<T>(work: () => Promise<T>): Promise<T> {
    return this.inTurn(async () => {
      await this.refresh();
      for (;;) {
        try {
          return await work();
        } catch (error) {
          if (!(error instanceof SnapshotOutdated)) throw error;
          if (!(await this.refresh())) throw storeDamaged();
        }
      }
    });
  }

  /** Whether the store has changed. */
  private async refresh(): Promise<boolean> {
    const revision = await this.store.revision();
    if (revision === this.snapshot.revision) return false;
    this.snapshot = { revision, voices: await this.store.voices() };
    this.remembered.clear();
    return true;
  }
}

function named(voices: readonly SpeakerRow[], names?: readonly string[]): readonly SpeakerRow[] {
  if (!names) return voices;
  const byName = new Map(voices.map((voice) => [voice.speaker, voice]));
  return names.map((name) => {
    const voice = byName.get(name);
    if (!voice) throw speakerNotFound(name);
    return voice;
  });
}
