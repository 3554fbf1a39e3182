// One model's view of the store: its saved embeddings and its enrolled speakers, at one revision.
import type { CandidateCache } from '../identification/candidates.js';
import type { EmbeddingMethod } from '../methods/method.js';
import { embeddingsKind, isEmbeddings, offerName } from '../store/conversations.js';
import type { Store } from '../store/store.js';
import type { SpeakerRow, Tables } from '../store/tables.js';
import { EmbeddingIndex, type Embeddings } from './embedding-index.js';
import { Linker, Speakers } from './linking.js';
import { Search, logOddsOf } from './search.js';

export interface View {
  readonly tables: Tables;
  readonly model: string;
  readonly embeddings: Embeddings;
  readonly search: Search;
  readonly speakers: Speakers;
  readonly linker: Linker;
}

/**
 * The speakers who have yet to be looked for among embeddings of these kinds. A row among the models marks
 * one who has been, so the mark goes whenever their speech changes.
 */
async function unmatchedSpeakers(tables: Tables, kinds: readonly string[]): Promise<SpeakerRow[]> {
  if (kinds.length === 0) return [];
  const marks = await tables.models.select({ slot: kinds }, ['source', 'slot']);
  const marked = new Set(marks.map(({ source, slot }) => source + slot));
  const speakers = await tables.speakers.select();
  return speakers.filter(({ fingerprint }) =>
    kinds.some((kind) => !marked.has(fingerprint + kind)),
  );
}

/** Tells, without loading any method, whether some saved voice may be due a name. */
export async function hasUnmatchedSpeakers(tables: Tables): Promise<boolean> {
  const counters = await tables.counters.select();
  const kinds = counters.filter(({ name, value }) => isEmbeddings(name) && value !== 0);
  return (
    (
      await unmatchedSpeakers(
        tables,
        kinds.map(({ name }) => name),
      )
    ).length > 0
  );
}

export class Matcher {
  private readonly index: EmbeddingIndex;
  private speakers?: Speakers;

  constructor(
    private readonly store: Store,
    readonly method: EmbeddingMethod,
    private readonly candidates: CandidateCache,
  ) {
    this.index = new EmbeddingIndex(embeddingsKind(method.space.id));
  }

  /** Runs `work` in a transaction, with the models of those who are enrolled in it. */
  async transact<T>(
    mode: 'read' | 'write',
    { minConfidence, speakers: names }: { minConfidence: number; speakers?: readonly string[] },
    work: (view: View) => Promise<T>,
  ): Promise<T> {
    const { store } = this;
    const { space } = this.method;
    for (;;) {
      // Loading models may write to the store, so it comes first, and is repeated if it was in vain.
      const revision = await store.revision();
      const candidates = await this.candidates.of(names);
      if (!this.speakers || this.speakers.candidates !== candidates) {
        this.speakers = new Speakers(candidates, space);
      }
      const { speakers } = this;
      const done = await store[mode](async (tables) => {
        if (tables.revision !== revision) return undefined;
        const embeddings = await this.index.current(tables);
        const search = new Search(tables, embeddings, this.method, logOddsOf(minConfidence));
        const linker = new Linker(tables, search, speakers);
        return {
          result: await work({ tables, model: space.id, embeddings, search, speakers, linker }),
        };
      });
      if (done) return done.result;
    }
  }

  /** Looks for each newly enrolled speaker among the saved voices. The surest get theirs first. */
  async nameVoices(minConfidence: number): Promise<void> {
    const { kind } = this.index;
    const due = await this.store.read((tables) => unmatchedSpeakers(tables, [kind]));
    if (due.length === 0) return;
    await this.transact('write', { minConfidence }, async ({ tables, search, speakers }) => {
      const offers: { voice: number; id: number; logOdds: number }[] = [];
      for (const { id, speaker, fingerprint } of await unmatchedSpeakers(tables, [kind])) {
        const query = speakers.query(speaker);
        for (const { appearance, logOdds } of query
          ? search.onePersonEach(await search.matches(query))
          : []) {
          if (appearance.speakerId === null) offers.push({ voice: appearance.voice, id, logOdds });
        }
        await tables.models.put({
          source: fingerprint,
          slot: kind,
          key: '',
          data: Uint8Array.of(1),
        });
      }
      const made = new Set<string>();
      for (const { voice, id } of offers.sort((a, b) => b.logOdds - a.logOdds)) {
        if (!made.has(`${voice} ${id}`)) await offerName(tables, voice, id);
        made.add(`${voice} ${id}`);
      }
    });
  }
}
