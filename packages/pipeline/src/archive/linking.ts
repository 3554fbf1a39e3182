// Gives a conversation's clusters the ids of voices heard before, and voices the names of speakers.
import { QuantizedRows, dot, quantize } from '@whospoke/models';
import { groupBy } from '../core/group-by.js';
import { Intervals } from '../core/intervals.js';
import type { Candidates } from '../identification/candidates.js';
import type { Band, Embedding, EmbeddingSpace } from '../methods/method.js';
import { refusedBy } from '../store/conversations.js';
import type { Tables } from '../store/tables.js';
import type { SavedTurn } from './conversation.js';
import { logPriorAmong, type Match, type Query, type Search } from './search.js';

/** The appearances that are weighed for one cluster. */
const NEAREST = 16;
/** Two clusters that speak at once for more than this share of the smaller are two people. */
const MOST_SHARED = 0.1;

/** The enrolled speakers, as embeddings. */
export class Speakers {
  private readonly sets: Partial<Record<Band, { all: Embedding[]; rows: QuantizedRows }>> = {};

  constructor(
    readonly candidates: Candidates | undefined,
    private readonly space: EmbeddingSpace,
  ) {}

  query(name: string): Query | undefined {
    const model = this.candidates?.models[this.candidates.names.indexOf(name)];
    return model === undefined ? undefined : (band) => this.space.embedModel(model, band);
  }

  /** The nearest speaker, with the others as the cohort. */
  nearest(voice: Embedding): { name: string; llr: number } | undefined {
    if (!this.candidates) return undefined;
    const { all, rows } = this.at(voice.band);
    const cosines = [...rows.dot(voice.vector)];
    const score = (i: number): number => cosines[i] - all[i].cohortMean;
    const best = cosines.reduce((found, _, i) => (score(i) > score(found) ? i : found), 0);
    const llr = this.space.llr(cosines[best], voice, all[best], cosines.toSpliced(best, 1));
    return { name: this.candidates.names[best], llr };
  }

  private at(band: Band): { all: Embedding[]; rows: QuantizedRows } {
    if (this.sets[band]) return this.sets[band];
    const all = this.candidates!.models.map((model) => this.space.embedModel(model, band));
    const rows = new QuantizedRows(all.map(({ vector }) => quantize(vector)));
    return (this.sets[band] = { all, rows });
  }
}

/** Who a cluster is. Without a `voice` it is new. */
export interface Link {
  readonly voice?: number;
  readonly speakerId: number | null;
  readonly refused: string;
}

export const UNLINKED: Link = { speakerId: null, refused: '[]' };

export class Linker {
  constructor(
    private readonly tables: Tables,
    private readonly search: Search,
    private readonly speakers: Speakers,
  ) {}

  /** The speaker that an embedding is of, if that is sure enough. */
  async speakerOf(embedding: Embedding): Promise<{ id: number; logOdds: number } | undefined> {
    const { search, speakers, tables } = this;
    const nearest = speakers.nearest(embedding);
    if (!nearest) return undefined;
    const prior = Math.min(
      search.logPrior,
      logPriorAmong(speakers.candidates!.names.length, search.method),
    );
    const logOdds = nearest.llr + prior;
    if (logOdds < search.minLogOdds) return undefined;
    const [{ id }] = await tables.speakers.select({ speaker: nearest.name }, ['id']);
    return { id, logOdds };
  }

  /**
   * Per cluster, its voice and speaker. Two clusters get one voice only where diarization seems to
   * have split a person, and never if the user has said how many speak.
   */
  async link(
    embeddings: ReadonlyMap<number, Embedding>,
    turns: readonly SavedTurn[],
    areDistinct: boolean,
  ): Promise<Map<number, Link>> {
    const { search } = this;
    const speech = new Map(
      [...groupBy(turns, ({ cluster }) => cluster)].map(([cluster, own]) => [
        cluster,
        Intervals.of(own),
      ]),
    );
    const cosine = (a: number, b: number): number =>
      dot(embeddings.get(a)!.vector, embeddings.get(b)!.vector);
    const isOnePerson = (a: number, b: number): boolean => {
      const isAlike = search.areOnePerson(cosine(a, b), embeddings.get(a)!, embeddings.get(b)!);
      if (areDistinct || !isAlike) return false;
      const [first, second] = [speech.get(a)!, speech.get(b)!];
      return (
        first.intersection(second).duration <
        MOST_SHARED * Math.min(first.duration, second.duration)
      );
    };

    const found: { cluster: number; matches: Match[] }[] = [];
    for (const [cluster, embedding] of embeddings) {
      const strangers = [...embeddings.keys()]
        .filter((other) => other !== cluster && !isOnePerson(cluster, other))
        .map((other) => cosine(cluster, other));
      found.push({
        cluster,
        matches: await search.matches(() => embedding, { most: NEAREST, strangers }),
      });
    }
    const surest = ({ matches }: { matches: Match[] }): number =>
      matches.at(0)?.logOdds ?? -Number.MAX_VALUE;

    const links = new Map<number, Link>();
    for (const { cluster, matches } of found.sort((a, b) => surest(b) - surest(a))) {
      const others = [...links].filter(([other]) => !isOnePerson(cluster, other));
      const isFree = (field: 'voice' | 'speakerId', id: number | null): boolean =>
        id === null || others.every(([, link]) => link[field] !== id);
      const match = matches.find(
        ({ appearance }) =>
          isFree('voice', appearance.voice) && isFree('speakerId', appearance.speakerId),
      );
      const speaker = await this.speakerOf(embeddings.get(cluster)!);
      links.set(
        cluster,
        linkOf(match, speaker && isFree('speakerId', speaker.id) ? speaker : undefined),
      );
    }
    return links;
  }
}

function linkOf(match?: Match, speaker?: { id: number; logOdds: number }): Link {
  if (!match) return { ...UNLINKED, speakerId: speaker?.id ?? null };
  const { voice, speakerId, refused } = match.appearance;
  if (!speaker || refusedBy({ refused }).includes(speaker.id)) return { voice, speakerId, refused };
  if (speakerId === null || speakerId === speaker.id) {
    return { voice, speakerId: speaker.id, refused };
  }
  const isSurer = speaker.logOdds > match.logOdds;
  return isSurer ? { ...UNLINKED, speakerId: speaker.id } : { voice, speakerId, refused };
}
