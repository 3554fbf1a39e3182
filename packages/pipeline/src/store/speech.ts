import { WORKING_RATE } from '@whospoke/dsp';
import { storeDamaged } from './faults.js';

const FULL_SCALE = 2 ** 15;

/** Audio as a store keeps it. */
export interface Speech {
  /** Derived from `pcm`, so the same audio has the same id in every store. */
  readonly id: string;
  /** Little-endian 16-bit mono at the working rate, with its peak in the top bit. */
  readonly pcm: Uint8Array;
  /** The original samples are those of `pcm` times 2 to this power. */
  readonly exponent: number;
}

export function peakOf(samples: Float32Array | Int16Array): number {
  let peak = 0;
  for (let i = 0; i < samples.length; i++) {
    const level = Math.abs(samples[i]);
    if (level > peak) peak = level;
  }
  return peak;
}

/** Scaling by a power of two loses nothing of 16-bit audio, however quiet or over range it is. */
export async function packSpeech(pieces: readonly Float32Array[]): Promise<Speech> {
  const peak = pieces.reduce((highest, samples) => Math.max(highest, peakOf(samples)), 0);
  const exponent = peak > 0 ? Math.ceil(Math.log2(peak)) + 0 : 0; // Adding 0 turns -0 into 0.
  const gain = FULL_SCALE * 2 ** -exponent;
  const view = new DataView(
    new ArrayBuffer(2 * pieces.reduce((sum, { length }) => sum + length, 0)),
  );
  let at = 0;
  for (const samples of pieces) {
    for (let i = 0; i < samples.length; i++, at += 2) {
      view.setInt16(at, Math.min(Math.floor(samples[i] * gain + 0.5), FULL_SCALE - 1), true);
    }
  }
  const pcm = new Uint8Array(view.buffer);
  return { id: await digest(pcm), pcm, exponent };
}

export function unpackSpeech({ pcm, exponent }: Omit<Speech, 'id'>): Float32Array {
  const view = new DataView(pcm.buffer, pcm.byteOffset, pcm.length);
  const gain = 2 ** exponent / FULL_SCALE;
  const samples = new Float32Array(pcm.length / 2);
  for (let i = 0; i < samples.length; i++) samples[i] = view.getInt16(2 * i, true) * gain;
  return samples;
}

/** The same, `length` samples at a time, so that half an hour needs no more memory than a clip. */
export function* unpackInPieces(
  { pcm, exponent }: Omit<Speech, 'id'>,
  length: number = 10 * WORKING_RATE,
): Generator<Float32Array> {
  for (let at = 0; at < pcm.length; at += 2 * length) {
    yield unpackSpeech({ pcm: pcm.subarray(at, at + 2 * length), exponent });
  }
}

export function secondsOfPcm(bytes: number): number {
  return bytes / 2 / WORKING_RATE;
}

export function isId(text: string): boolean {
  return /^[0-9a-f]{16}$/.test(text);
}

const hex = (value: bigint): string => BigInt.asUintN(64, value).toString(16).padStart(16, '0');

/** The first 64 bits of SHA-256, in hexadecimal. */
export async function digest(bytes: Uint8Array): Promise<string> {
  const hash = await crypto.subtle.digest('SHA-256', bytes as Uint8Array<ArrayBuffer>);
  return hex(new DataView(hash).getBigUint64(0));
}

/** Stands for a set of recordings, in whatever order. Fingerprints combine in the same way. */
export function fingerprintOf(ids: readonly string[]): string {
  if (!ids.every(isId)) throw storeDamaged();
  return hex(ids.reduce((sum, id) => sum + BigInt(`0x${id}`), 0n));
}
