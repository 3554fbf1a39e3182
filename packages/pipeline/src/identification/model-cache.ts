// The store keeps speech. Models are a cache, rebuilt from it whenever they are stale.
import { fromBytes, toBytes } from '../core/cbor.js';
import { WhospokeError, describeError } from '../core/errors.js';
import type { Method, Samples } from '../methods/method.js';
import { enrollmentStatistics } from '../methods/speech.js';
import { byCodeUnits } from '../store/names.js';
import { fingerprintOf, unpackInPieces, type Speech } from '../store/speech.js';
import type { Store } from '../store/store.js';
import { EVERYONE, type ModelRow, type SpeakerRow } from '../store/tables.js';

/** Models per query, which bounds the memory that loading them takes. */
const PAGE = 100;
/** Rebuilt models are saved this often, so that a kill loses little work. */
const SAVE_EVERY_MS = 1000;

/** Who was enrolled at one revision of the store. */
export interface Snapshot {
  readonly revision: number;
  readonly speakers: readonly SpeakerRow[];
}

/** Someone's speech changed while a model was being made from it. */
export class SnapshotOutdated extends Error {}

/** Told how many of the models that have to be rebuilt from their speech are done, from 0. */
export type OnRebuild = (progress: { method: string; done: number; total: number }) => void;

type Address = Omit<ModelRow, 'data'>;

const ownAddress = ({ name, key }: Method, source: string): Address => ({
  source,
  slot: name,
  key,
});

const idsOf = (speech: readonly { id: string }[]): string =>
  fingerprintOf(speech.map(({ id }) => id));

const unpacked = (speech: readonly Speech[]): Samples[] =>
  speech.map((recording) => unpackInPieces(recording));

/**
 * The `enrollment` statistics of a speaker's stored speech: from their cached model where the
 * method allows, which spares the work on the audio.
 */
export async function storedStatistics(
  store: Store,
  method: Method,
  speech: readonly Speech[],
): Promise<unknown[]> {
  if (speech.length === 0) return [];
  const address = ownAddress(method, idsOf(speech));
  const [model] = await readModels(store, [address]);
  const kept = model && method.backEnd.statisticsOf(model);
  return kept ? [kept] : enrollmentStatistics(method, unpacked(speech));
}

/**
 * The model to store along with all of a speaker's `speech`, which has these `statistics`. There is
 * none where it depends on everyone's.
 */
export function modelToStore(
  method: Method,
  speech: readonly { id: string }[],
  statistics: readonly unknown[],
): ModelRow | undefined {
  if (method.backEnd.isJoint) return undefined;
  const model = modelOf(method, statistics, undefined);
  return { ...ownAddress(method, idsOf(speech)), data: toBytes(model) };
}

function modelOf(
  { name, backEnd }: Method,
  statistics: readonly unknown[],
  shared: unknown,
): unknown {
  if (statistics.length > 0) return backEnd.enroll(statistics, shared);
  throw new WhospokeError('too-little-speech', `The ${name} method hears no speech to learn from.`);
}

/** One method's models: from memory, or else from the store, or else rebuilt and put there. */
export class ModelCache {
  /** Holds for every model in memory. */
  private key = '';
  /** By the fingerprint of their speech; the part that all have in common is under `EVERYONE`. */
  private readonly models = new Map<string, unknown>();

  constructor(
    private readonly store: Store,
    private readonly method: Method,
    private readonly onRebuild?: OnRebuild,
  ) {}

  /** A model is null where the method finds no speech. Calls must not overlap. */
  async of(
    snapshot: Snapshot,
    chosen: readonly SpeakerRow[],
    signal?: AbortSignal,
  ): Promise<{ all: unknown[]; shared: unknown }> {
    const { method, models } = this;
    const { backEnd } = method;
    this.forgetStale(snapshot);
    if (backEnd.isJoint) {
      const train = (): Promise<unknown> => backEnd.trainShared(this.statisticsOfAll(snapshot));
      await this.rebuild(snapshot, await this.load([{ fingerprint: EVERYONE }]), train);
    }
    const shared = models.get(EVERYONE);
    const stale = await this.load(chosen);
    const report = (done: number): void =>
      this.onRebuild?.({ method: method.name, done, total: stale.length });
    await this.rebuild(snapshot, stale, async (row, done) => {
      signal?.throwIfAborted();
      if (done === 0) report(0);
      const model = modelOrNull(method, await this.statisticsOf(row), shared);
      report(done + 1);
      return model;
    });
    return { all: chosen.map(({ fingerprint }) => models.get(fingerprint)), shared };
  }

  private forgetStale({ speakers }: Snapshot): void {
    const fingerprints = speakers.map(({ fingerprint }) => fingerprint);
    const { key, backEnd } = this.method;
    const currentKey = backEnd.isJoint ? `${key} ${fingerprintOf(fingerprints)}` : key;
    const valid = new Set(currentKey === this.key ? [EVERYONE, ...fingerprints] : []);
    for (const known of this.models.keys()) if (!valid.has(known)) this.models.delete(known);
    this.key = currentKey;
  }

  /** Takes into memory the models that the store has, and returns the rows that still lack one. */
  private async load<Row extends { fingerprint: string }>(rows: readonly Row[]): Promise<Row[]> {
    const lacksModel = ({ fingerprint }: Row): boolean => !this.models.has(fingerprint);
    const missing = rows.filter(lacksModel);
    for (let first = 0; first < missing.length; first += PAGE) {
      const page = missing.slice(first, first + PAGE).map(({ fingerprint }) => fingerprint);
      const addresses = page.map((fingerprint) => this.addressOf(fingerprint));
      (await readModels(this.store, addresses)).forEach((model, i) => {
        if (model !== undefined) this.models.set(page[i], model);
      });
    }
    return missing.filter(lacksModel);
  }

  private async rebuild<Row extends { fingerprint: string }>(
    { revision }: Snapshot,
    rows: readonly Row[],
    train: (row: Row, done: number) => Promise<unknown>,
  ): Promise<void> {
    const unsaved: ModelRow[] = [];
    let savedAt = performance.now();
    const save = async (): Promise<void> => {
      if (unsaved.length === 0) return;
      await this.store.saveModels(unsaved.splice(0), revision).catch(ignoreRefusal);
      savedAt = performance.now();
    };
    try {
      for (const [done, row] of rows.entries()) {
        const model = await train(row, done);
        this.models.set(row.fingerprint, model);
        unsaved.push({ ...this.addressOf(row.fingerprint), data: toBytes(model) });
        if (performance.now() - savedAt > SAVE_EVERY_MS) await save();
      }
    } finally {
      await save();
    }
  }

  private addressOf(fingerprint: string): Address {
    const { method, key } = this;
    return method.backEnd.isJoint
      ? { source: EVERYONE, slot: `${method.name} ${fingerprint}`, key }
      : ownAddress(method, fingerprint);
  }

  private async statisticsOf(row: SpeakerRow): Promise<unknown[]> {
    const speech = await this.store.speech(row);
    if (idsOf(speech) !== row.fingerprint) throw new SnapshotOutdated();
    return enrollmentStatistics(this.method, unpacked(speech));
  }

  /** By fingerprint, so that names have no part in the result. */
  private async *statisticsOfAll({ speakers }: Snapshot): AsyncGenerator<unknown[]> {
    for (const row of speakers.toSorted((a, b) => byCodeUnits(a.fingerprint, b.fingerprint))) {
      const statistics = await this.statisticsOf(row);
      if (statistics.length > 0) yield statistics;
    }
  }
}

/** Null is cached like a model, so that audio without speech is not tried again. */
function modelOrNull(method: Method, statistics: readonly unknown[], shared: unknown): unknown {
  try {
    return modelOf(method, statistics, shared);
  } catch (error) {
    if (describeError(error).code === 'too-little-speech') return null;
    throw error;
  }
}

/** A model that is stale or unreadable is as good as none. */
async function readModels(store: Store, addresses: readonly Address[]): Promise<unknown[]> {
  const rows = await store.models(
    [...new Set(addresses.map(({ source }) => source))],
    [...new Set(addresses.map(({ slot }) => slot))],
  );
  return addresses.map(({ source, slot, key }) => {
    const row = rows.find((row) => row.source === source && row.slot === slot && row.key === key);
    try {
      return row && fromBytes(row.data);
    } catch {
      return undefined;
    }
  });
}

/** A store that is read-only or full can still identify; it only cannot cache. */
function ignoreRefusal(error: unknown): void {
  if (!(error instanceof WhospokeError)) throw error;
}
