import { Encoder } from 'cbor-x/index-no-eval';

const cbor = new Encoder({ useRecords: false, mapsAsObjects: true });

/** Plain data, typed arrays included, as bytes. A copy, since the encoder reuses its buffer. */
export const toBytes = (value: unknown): Uint8Array => new Uint8Array(cbor.encode(value));

export const fromBytes = (bytes: Uint8Array): unknown => cbor.decode(bytes);
