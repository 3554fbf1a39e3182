// From cosines with every saved voice to calibrated matches.
import type { Band, Embedding, EmbeddingMethod, Quality } from '../methods/method.js';
import type { AppearanceRow, Tables } from '../store/tables.js';
import type { Embeddings, Entry } from './embedding-index.js';

/** Who is looked for, as they are best compared with speech of a band. */
export type Query = (band: Band) => Embedding;

export interface Match {
  readonly appearance: AppearanceRow;
  readonly entry: Entry;
  /** The natural logarithm of the odds that it is the same person. */
  readonly logOdds: number;
}

export interface SearchOptions {
  /** Return only the nearest of those that pass. */
  readonly most?: number;
  /** The cosines of the person sought with people who are known to be others. */
  readonly strangers?: readonly number[];
  /** Score these too, however far off they are. */
  readonly including?: (entry: Entry) => boolean;
}

/** The voices of this many conversations, from all over the archive, are the cohort. */
const COHORT_CONVERSATIONS = 24;
/** How much a cohort or other quality measures could add to an LLR that was estimated without. */
const SHORTLIST_MARGIN = 8;

/** A wrong link or name lasts, so a small archive is as wary as one of this many voices. */
const LEAST_ARCHIVE_SIZE = 50;

/**
 * The prior odds that one of so many saved voices is the person sought. Each weighs as a stranger
 * by a factor that was fitted on talks of the background speakers: between whole voices, `ubm`'s
 * LLRs are bolder than a network's.
 */
export function logPriorAmong(voices: number, { name }: EmbeddingMethod): number {
  const weight = name === 'ubm' ? 3 : 0.1;
  return -Math.log(1 + weight * Math.max(voices, LEAST_ARCHIVE_SIZE));
}

export const confidenceOf = (logOdds: number): number => 1 / (1 + Math.exp(-logOdds));
export const logOddsOf = (confidence: number): number => Math.log(confidence / (1 - confidence));

const keyOf = ({ conversation, cluster }: Entry | AppearanceRow): string =>
  `${conversation} ${cluster}`;

/**
 * Searches within one transaction. The prior odds fall as the archive grows. A stranger passes an
 * LLR of x at most once in e^x tries, so the false finds per search stay level.
 */
export class Search {
  readonly logPrior: number;
  private readonly appearances = new Map<string, AppearanceRow>();
  private readonly loaded = new Set<string>();
  private readonly cohort: number[];

  constructor(
    private readonly tables: Tables,
    private readonly embeddings: Embeddings,
    readonly method: EmbeddingMethod,
    readonly minLogOdds: number,
  ) {
    this.logPrior = logPriorAmong(embeddings.size, method);
    this.cohort = cohortPlaces(embeddings);
  }

  /** Best first. */
  async matches(
    query: Query,
    { most = Infinity, strangers = [], including }: SearchOptions = {},
  ): Promise<Match[]> {
    const { embeddings } = this;
    const { space } = this.method;
    if (embeddings.size === 0) return [];
    const probes = new Map([...embeddings.bands].map((band) => [band, query(band)]));
    const cosines = this.cosines(probes);
    const floor = Math.min(...[...probes.values()].map((probe) => this.leastCosine(probe)));
    const near: number[] = [];
    for (let place = 0; place < cosines.length; place++) {
      if (cosines[place] >= floor || including?.(embeddings.at(place))) near.push(place);
    }
    const shortlist = near.sort((a, b) => cosines[b] - cosines[a]).slice(0, most);
    if (shortlist.length === 0) return [];

    await this.load([...shortlist, ...this.cohort]);
    const cohort = new Map(
      this.cohort.flatMap((place) => {
        const appearance = this.appearanceAt(place);
        return appearance ? [[personOf(appearance), cosines[place]] as const] : [];
      }),
    );
    return shortlist
      .flatMap((place) => {
        const [entry, appearance] = [embeddings.at(place), this.appearanceAt(place)];
        if (!appearance) return [];
        const others = [...cohort].filter(([person]) => person !== personOf(appearance));
        const cosinesWithOthers = [...others.map(([, cosine]) => cosine), ...strangers];
        const llr = space.llr(cosines[place], probes.get(entry.band)!, entry, cosinesWithOthers);
        const logOdds = llr + this.logPrior;
        return logOdds >= this.minLogOdds || including?.(entry)
          ? [{ appearance, entry, logOdds }]
          : [];
      })
      .sort((a, b) => b.logOdds - a.logOdds);
  }

  /** Whether two voices of one conversation are so alike that diarization has split a person. */
  areOnePerson(cosine: number, a: Quality, b: Quality): boolean {
    return this.method.space.llr(cosine, a, b) + this.logPrior >= this.minLogOdds;
  }

  /** Of each conversation, only the best match and what is one person with it. */
  onePersonEach(matches: readonly Match[]): Match[] {
    const best = new Map(matches.toReversed().map(({ entry }) => [entry.conversation, entry]));
    return matches.filter(({ entry }) => {
      const other = best.get(entry.conversation)!;
      return other === entry || this.areOnePerson(cosineOf(entry, other), entry, other);
    });
  }

  private cosines(probes: ReadonlyMap<Band, Embedding>): Float32Array {
    const { embeddings } = this;
    const [[, first], second] = [...probes];
    const cosines = embeddings.cosines(first.vector);
    if (second && second[1] !== first) {
      embeddings.cosines(second[1].vector).forEach((cosine, place) => {
        if (embeddings.at(place).band === second[0]) cosines[place] = cosine;
      });
    }
    return cosines;
  }

  /** Below this no entry can pass, whether it is long or short. Found by bisection. */
  private leastCosine(probe: Embedding): number {
    const wanted = this.minLogOdds - this.logPrior - SHORTLIST_MARGIN;
    const sides: Quality[] = [2, 30].map((seconds) => ({ ...probe, seconds }));
    let [low, high] = [-1, 1];
    while (high - low > 0.005) {
      const middle = (low + high) / 2;
      if (sides.some((side) => this.method.space.llr(middle, probe, side) >= wanted)) high = middle;
      else low = middle;
    }
    return low;
  }

  private appearanceAt(place: number): AppearanceRow | undefined {
    return this.appearances.get(keyOf(this.embeddings.at(place)));
  }

  private async load(places: readonly number[]): Promise<void> {
    const conversation = places
      .map((place) => this.embeddings.at(place).conversation)
      .filter((id) => !this.loaded.has(id) && this.loaded.add(id));
    for (const row of await this.tables.appearances.select({ conversation })) {
      this.appearances.set(keyOf(row), row);
    }
  }
}

const cosineOf = (a: Entry, b: Entry): number =>
  a.scale * b.scale * a.values.reduce((sum, value, i) => sum + value * b.values[i], 0);

/** A host who is in every conversation counts once in a cohort, and never in their own. */
const personOf = ({ speakerId, voice }: AppearanceRow): number => speakerId ?? -voice;

function cohortPlaces(embeddings: Embeddings): number[] {
  const { size } = embeddings;
  const places = new Set<number>();
  for (let step = 0; step < COHORT_CONVERSATIONS && size > 0; step++) {
    const middle = Math.floor(((step + 0.5) * size) / COHORT_CONVERSATIONS);
    const { conversation } = embeddings.at(middle);
    for (let place = Math.max(0, middle - 2); place < Math.min(size, middle + 3); place++) {
      if (embeddings.at(place).conversation === conversation) places.add(place);
    }
  }
  return [...places];
}
