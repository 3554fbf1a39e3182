import { fromBytes, toBytes } from '../core/cbor.js';
import { WhospokeError, describeError } from '../core/errors.js';
import type { Method, Recordings } from '../methods/method.js';
import { byCodeUnits } from '../store/names.js';
import { fingerprintOf, unpackSpeech, type Speech } from '../store/speech.js';
import type { Store } from '../store/store.js';
import { EVERYONE, type ModelRow, type SpeakerRow } from '../store/tables.js';
import type { Roster } from './roster.js';

/** Models per query, which bounds the memory that loading them takes. */
const PAGE = 100;

/** Who was enrolled at one revision of the store. */
export interface Snapshot {
  readonly revision: number;
  readonly voices: readonly SpeakerRow[];
}

/** Someone's speech changed while a model was being made from it. */
export class SnapshotOutdated extends Error {}

type Address = Omit<ModelRow, 'data'>;

/** The model to store along with a person's speech, unless it depends on everyone's. */
export function modelToStore(method: Method, speech: readonly Speech[]): ModelRow | undefined {
  if (method.trainShared) return undefined;
  const model = method.train(speech.map(unpackSpeech), undefined);
  const source = fingerprintOf(speech.map(({ id }) => id));
  return { source, slot: method.name, key: method.key, data: toBytes(model) };
}

/** One method's models: from memory, or else from the store, or else trained and put there. */
export class ModelCache {
  /** Holds for every model in memory. */
  private key = '';
  /** By the fingerprint of their speech; the part that all have in common is under `EVERYONE`. */
  private models = new Map<string, unknown>();

  constructor(
    private readonly store: Store,
    private readonly method: Method,
  ) {}

  /** Leaves out anyone in whose speech the method finds no voice. Calls must not overlap. */
  async roster(snapshot: Snapshot, chosen: readonly SpeakerRow[]): Promise<Roster | undefined> {
    const { method } = this;
    this.forgetStale(snapshot);
    if (method.trainShared) {
      const speech = this.speechOfAll(snapshot);
      await this.load(snapshot, [{ fingerprint: EVERYONE }], () => method.trainShared!(speech));
    }
    const shared = this.models.get(EVERYONE);
    await this.load(snapshot, chosen, async (voice) =>
      modelOrNull(method, await this.speech(voice), shared),
    );
    const voices = chosen.filter(({ fingerprint }) => this.models.get(fingerprint) !== null);
    if (voices.length === 0) return undefined;
    const models = voices.map(({ fingerprint }) => this.models.get(fingerprint));
    return {
      method,
      names: voices.map(({ speaker }) => speaker),
      scorer: method.scorer(models, shared),
    };
  }

  private forgetStale({ voices }: Snapshot): void {
    const fingerprints = voices.map(({ fingerprint }) => fingerprint);
    const { key, trainShared } = this.method;
    const currentKey = trainShared ? `${key} ${fingerprintOf(fingerprints)}` : key;
    const valid = new Set(currentKey === this.key ? [EVERYONE, ...fingerprints] : []);
    for (const known of this.models.keys()) if (!valid.has(known)) this.models.delete(known);
    this.key = currentKey;
  }

  private async load<Voice extends { fingerprint: string }>(
    { revision }: Snapshot,
    voices: readonly Voice[],
    train: (voice: Voice) => Promise<unknown>,
  ): Promise<void> {
    const missing = voices.filter(({ fingerprint }) => !this.models.has(fingerprint));
    for (let first = 0; first < missing.length; first += PAGE) {
      const page = missing.slice(first, first + PAGE);
      const addresses = page.map(({ fingerprint }) => this.addressOf(fingerprint));
      const rows = await this.store.models(
        [...new Set(addresses.map(({ source }) => source))],
        [...new Set(addresses.map(({ slot }) => slot))],
      );
      const trained: ModelRow[] = [];
      for (const [index, voice] of page.entries()) {
        let model = storedModel(rows, addresses[index]);
        if (model === undefined) {
          model = await train(voice);
          trained.push({ ...addresses[index], data: toBytes(model) });
        }
        this.models.set(voice.fingerprint, model);
      }
      if (trained.length > 0) await this.store.saveModels(trained, revision).catch(ignoreRefusal);
    }
  }

  private addressOf(fingerprint: string): Address {
    const { name, trainShared } = this.method;
    return trainShared
      ? { source: EVERYONE, slot: `${name} ${fingerprint}`, key: this.key }
      : { source: fingerprint, slot: name, key: this.key };
  }

  private async speech({ speaker, fingerprint }: SpeakerRow): Promise<Recordings> {
    const speech = await this.store.speech(speaker);
    if (fingerprintOf(speech.map(({ id }) => id)) !== fingerprint) throw new SnapshotOutdated();
    return speech.map(unpackSpeech);
  }

  /** By fingerprint, so that names have no part in the result. */
  private async *speechOfAll({ voices }: Snapshot): AsyncGenerator<Recordings> {
    for (const voice of voices.toSorted((a, b) => byCodeUnits(a.fingerprint, b.fingerprint))) {
      yield await this.speech(voice);
    }
  }
}

/** Null is cached like a model, so that speech without a voice is not tried again. */
function modelOrNull(method: Method, recordings: Recordings, shared: unknown): unknown {
  try {
    return method.train(recordings, shared);
  } catch (error) {
    if (describeError(error).code === 'too-little-speech') return null;
    throw error;
  }
}

/** A model that is stale or unreadable is as good as none. */
function storedModel(rows: readonly ModelRow[], { source, slot, key }: Address): unknown {
  const row = rows.find((row) => row.source === source && row.slot === slot && row.key === key);
  try {
    return row && fromBytes(row.data);
  } catch {
    return undefined;
  }
}

/** A store that is read-only or full can still identify; it only cannot cache. */
function ignoreRefusal(error: unknown): void {
  if (!(error instanceof WhospokeError)) throw error;
}
