// Exact search over one model's saved embeddings, as 8-bit vectors in memory.
import { QuantizedRows, type QuantizedVector } from '@whospoke/models';
import pLimit from 'p-limit';
import { fromBytes } from '../core/cbor.js';
import type { Band, Quality } from '../methods/method.js';
import { toggleVersion } from '../store/conversations.js';
import { storeDamaged } from '../store/faults.js';
import { counter, type Tables } from '../store/tables.js';
import type { SavedEmbedding } from './embeddings.js';

export interface Entry extends Quality, QuantizedVector {
  readonly conversation: string;
  readonly cluster: number;
}

/** Rows per block, so that a new conversation copies one block into the kernel and not all. */
const BLOCK = 1024;

/** The embeddings at one state of the store. */
export class Embeddings {
  static readonly NONE = new Embeddings([], [], 0, 0, 0, new Set());

  private constructor(
    /** Only ever appended to, so later states share it. */
    private readonly entries: Entry[],
    private readonly blocks: readonly QuantizedRows[],
    /** How many conversations have been embedded. */
    readonly conversations: number,
    readonly lastVersion: number,
    readonly checksum: number,
    readonly bands: ReadonlySet<Band>,
    readonly size: number = entries.length,
  ) {}

  at(place: number): Entry {
    return this.entries[place];
  }

  /** With every entry, in order. */
  cosines(vector: Float32Array): Float32Array {
    const cosines = new Float32Array(this.size);
    this.blocks.forEach((block, i) => cosines.set(block.dot(vector), i * BLOCK));
    return cosines;
  }

  with(parts: readonly { conversation: string; version: number; data: Uint8Array }[]): Embeddings {
    const entries =
      this.size === 0 || this.size < this.entries.length
        ? this.entries.slice(0, this.size)
        : this.entries;
    const bands = new Set(this.bands);
    let { lastVersion, checksum } = this;
    for (const { conversation, version, data } of parts) {
      for (const saved of decoded(data)) {
        if (!saved.values) continue;
        const { cluster, values, scale, seconds, band, cohortMean } = saved;
        if (values.length !== (entries[0]?.values ?? values).length) throw storeDamaged();
        entries.push({ conversation, cluster, values, scale, seconds, band, cohortMean });
        bands.add(band);
      }
      lastVersion = Math.max(lastVersion, version);
      checksum = toggleVersion(checksum, version);
    }
    const blocks = this.blocks.slice(0, Math.floor(this.size / BLOCK));
    for (let first = blocks.length * BLOCK; first < entries.length; first += BLOCK) {
      blocks.push(new QuantizedRows(entries.slice(first, first + BLOCK)));
    }
    const conversations = this.conversations + parts.length;
    return new Embeddings(entries, blocks, conversations, lastVersion, checksum, bands);
  }
}

function decoded(data: Uint8Array): SavedEmbedding[] {
  try {
    return [...(fromBytes(data) as SavedEmbedding[])];
  } catch {
    throw storeDamaged();
  }
}

/** Follows the store. While nothing changes that costs one query, and a new conversation one more. */
export class EmbeddingIndex {
  private known = Embeddings.NONE;
  private readonly inTurn = pLimit(1);

  constructor(readonly kind: string) {}

  current(tables: Tables): Promise<Embeddings> {
    return this.inTurn(async () => {
      const checksum = await counter(tables, this.kind);
      if (this.known.checksum !== checksum) this.known = await this.extended(tables, this.known);
      if (this.known.checksum !== checksum) {
        this.known = Embeddings.NONE;
        this.known = await this.extended(tables, this.known);
      }
      return this.known;
    });
  }

  private async extended(tables: Tables, known: Embeddings): Promise<Embeddings> {
    const filter = { kind: this.kind, version: { above: known.lastVersion } };
    const parts = await tables.parts.select(filter, ['conversation', 'version', 'data']);
    return known.with(parts.sort((a, b) => a.version - b.version));
  }
}
