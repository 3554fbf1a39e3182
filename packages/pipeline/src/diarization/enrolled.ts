import type { CandidateCache, Candidates } from '../identification/candidates.js';
import type { Store } from '../store/store.js';

/** The people who may be named, as the store has them now. */
export interface Enrolled {
  /** As they were at the start. */
  readonly first?: Candidates;
  /** Undefined if that is nobody. It is the same object for as long as the store is unchanged. */
  candidates(): Promise<Candidates | undefined>;
  /** False once one of the first candidates has been erased, which opens a closed set. */
  readonly isComplete: boolean;
}

export const NOBODY: Enrolled = { candidates: async () => undefined, isComplete: true };

/** A stream asks the store this often, at most, whether it has changed. */
const POLL_MS = 1000;

/** Follows everyone in a store or, where `first` was narrowed by name, those people by their ids. */
export class StoreFollower implements Enrolled {
  isComplete = true;
  private current: Candidates | undefined;
  private revision?: number;
  private askedAt = performance.now();

  constructor(
    private readonly store: Store,
    private readonly cache: CandidateCache,
    readonly first: Candidates | undefined,
    private readonly isNarrowed: boolean,
  ) {
    this.current = first;
  }

  async candidates(): Promise<Candidates | undefined> {
    if (performance.now() - this.askedAt < POLL_MS) return this.current;
    this.askedAt = performance.now();
    const revision = await this.store.revision();
    if (revision === this.revision) return this.current;
    const firstIds = new Set(this.first?.ids);
    const next = this.isNarrowed
      ? (await this.cache.choose((rows) => ({ chosen: rows.filter(({ id }) => firstIds.has(id)) })))
          .candidates
      : await this.cache.of();
    this.isComplete = (next?.ids ?? []).filter((id) => firstIds.has(id)).length === firstIds.size;
    this.revision = revision;
    return (this.current = next);
  }
}
