import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { Comparison, Method, Samples, Scorer } from '../methods/method.js';
import { statisticsOf } from '../methods/speech.js';
import { speakerNotFound, storeDamaged } from '../store/faults.js';
import { byCodeUnits, findByName } from '../store/names.js';
import type { Store } from '../store/store.js';
import type { SpeakerRow } from '../store/tables.js';
import { ModelCache, SnapshotOutdated, type OnRebuild, type Snapshot } from './model-cache.js';

/** Enrolled speakers, ready to be compared with speech. Scores come in the order of `names`. */
export interface Candidates {
  readonly method: Method;
  readonly names: readonly string[];
  /** The store's, which a rename does not change. */
  readonly ids: readonly number[];
  readonly models: readonly unknown[];
  readonly scorer: Scorer;
}

export interface ScoredAudio<Result = Comparison> {
  readonly speechSeconds: number;
  /** Absent without speech. */
  readonly scores?: Result;
}

/** Compares a recording of one person with the candidates, in bounded memory. */
export async function scoreAudio(
  samples: Samples,
  { method, scorer }: Pick<Candidates, 'method' | 'scorer'>,
): Promise<ScoredAudio> {
  const speech = await statisticsOf(method, samples, 'test');
  if (!speech) return { speechSeconds: 0 };
  return { speechSeconds: speech.seconds, scores: scorer.score(speech.statistics) };
}

const REMEMBERED_LISTS = 16;

/** Lists of candidates that follow the store. While nothing changes, one costs a single query. */
export class CandidateCache {
  private readonly models: ModelCache;
  private readonly inTurn = pLimit(1);
  private readonly remembered = new LRUCache<string, Candidates>({ max: REMEMBERED_LISTS });
  private snapshot: Snapshot = { revision: -1, speakers: [] };

  constructor(
    private readonly store: Store,
    readonly method: Method,
    onRebuild?: OnRebuild,
  ) {
    this.models = new ModelCache(store, method, onRebuild);
  }

  /** The people named, or else everyone. Undefined if that is nobody. */
  of(speakers?: readonly string[], signal?: AbortSignal): Promise<Candidates | undefined> {
    const key = JSON.stringify(speakers ?? null);
    return this.current(async () => {
      const candidates =
        this.remembered.get(key) ??
        (await this.build(named(this.snapshot.speakers, speakers), signal));
      this.remembered.set(key, candidates);
      return candidates;
    });
  }

  /** Makes a choice among those enrolled now, and adds the `chosen` as candidates, if any. */
  choose<Choice extends { readonly chosen: readonly SpeakerRow[] }>(
    choiceOf: (everyone: readonly SpeakerRow[]) => Choice,
  ): Promise<Choice & { candidates?: Candidates }> {
    return this.current(async () => {
      const choice = choiceOf(this.snapshot.speakers);
      return { ...choice, candidates: await this.build(choice.chosen) };
    });
  }

  /** Leaves out anyone in whose audio the method finds no speech. */
  private async build(
    chosen: readonly SpeakerRow[],
    signal?: AbortSignal,
  ): Promise<Candidates | undefined> {
    if (chosen.length === 0) return undefined;
    const { method } = this;
    const { all, shared } = await this.models.of(this.snapshot, chosen, signal);
    const rows = chosen.filter((_row, i) => all[i] !== null);
    if (rows.length === 0) return undefined;
    const [names, ids] = [rows.map(({ speaker }) => speaker), rows.map(({ id }) => id)];
    const models = all.filter((model) => model !== null);
    return { method, names, ids, models, scorer: method.backEnd.scorer(models, shared) };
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
    this.snapshot = { revision, speakers: await this.store.speakers() };
    this.remembered.clear();
    return true;
  }
}

function named(rows: readonly SpeakerRow[], names?: readonly string[]): readonly SpeakerRow[] {
  if (!names) return rows;
  const byName = new Map(rows.map((row) => [row.speaker, row]));
  const found = names.map((name) => {
    const row = byName.get(name) ?? findByName(rows, name);
    if (!row) throw speakerNotFound(name);
    return row;
  });
  return [...new Set(found)].sort((a, b) => byCodeUnits(a.speaker, b.speaker));
}
