import type { ByteReader } from '../bytes/reader.js';
import type { Codec } from '../codecs/codec.js';

/** Consecutive packets. Times are seconds on the container's clock, priming included. */
export interface PacketRun {
  /** A different object from the last run's starts a new stream, with a clock of its own. */
  readonly codec: Codec;
  readonly packets: Uint8Array[];
  /** When the first packet starts. A jump ahead becomes silence. */
  readonly time?: number;
  /** When the stream ends. Anything decoded beyond is the encoder's padding. */
  readonly endTime?: number;
}

/** What a container may ask of the reading in progress. */
export interface Reading {
  /** Throws, unless damage is allowed: then the container goes on as well as it can. */
  reportDamage(detail: string): void;
  /** Throws if a recording of this length is too long to read. */
  announceSeconds(seconds: number): void;
  /** The whole seconds that are not wanted at the start. The caller must pass over them. */
  claimLeadIn(): number;
}

/** Yields the packets of a file's audio track, as soon as their bytes arrive. */
export type Container = (reader: ByteReader, reading: Reading) => AsyncIterable<PacketRun>;
