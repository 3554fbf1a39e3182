import type { DecodedAudio } from '../source.js';

export interface DecodedPackets extends DecodedAudio {
  /** Some packets could not be decoded, and are left out. */
  readonly faulty?: boolean;
}

export interface Decoder {
  decode(packets: Uint8Array[]): DecodedPackets | Promise<DecodedPackets>;
  free?(): void;
}

/** How one stream of packets is encoded. Its library is loaded only by `open`. */
export interface Codec {
  open(): Promise<Decoder>;
  /** The encoder's lead-in, which is decoded and dropped. */
  readonly primingSeconds?: number;
}

/**
 * Runs a synchronous call into a C library that prints its complaints and cannot be told not to.
 * No other code can run meanwhile, so no other message is lost.
 */
export function quietly<T>(call: () => T): T {
  const { error } = console;
  console.error = () => {};
  try {
    return call();
  } finally {
    console.error = error;
  }
}
