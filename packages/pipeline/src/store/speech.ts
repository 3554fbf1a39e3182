import { WORKING_RATE } from '@whospoke/dsp';
import { storeDamaged } from './faults.js';
import { LIMITS } from './limits.js';

const FULL_SCALE = 2 ** 15;
/** Shorter audio is rounded only once. */
const BLOCK_SAMPLES = 60 * WORKING_RATE;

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
function exponentOf(peak: number): number {
  return peak > 0 ? Math.ceil(Math.log2(peak)) + 0 : 0; // Adding 0 turns -0 into 0.
}

function quantize(samples: Float32Array, exponent: number, pcm: Uint8Array): void {
  const gain = FULL_SCALE * 2 ** -exponent;
  const view = new DataView(pcm.buffer, pcm.byteOffset, pcm.length);
  for (let i = 0; i < samples.length; i++) {
    view.setInt16(2 * i, Math.min(Math.floor(samples[i] * gain + 0.5), FULL_SCALE - 1), true);
  }
}

const blockAt = (pcm: Uint8Array, index: number): Uint8Array =>
  pcm.subarray(2 * BLOCK_SAMPLES * index, 2 * BLOCK_SAMPLES * (index + 1));

/**
 * Packs up to a speaker's limit of audio as it comes, however it is cut. The peak is known only at
 * the end, so each full block is packed for the peak so far, and again if a higher one follows.
 */
export class SpeechPacker {
  private waiting = new Float32Array(0);
  private filled = 0;
  private peak = 0;
  /** Has room for the limit, which costs no memory until it is written to. */
  private blocks?: Uint8Array;
  private readonly exponents: number[] = [];

  push(samples: Float32Array): void {
    const piece = samples.subarray(0, BLOCK_SAMPLES - this.filled);
    const filled = this.filled + piece.length;
    if (filled > this.waiting.length) {
      const earlier = this.waiting;
      this.waiting = new Float32Array(Math.min(4 * filled, BLOCK_SAMPLES));
      this.waiting.set(earlier);
    }
    this.waiting.set(piece, this.filled);
    this.peak = Math.max(this.peak, peakOf(piece));
    this.filled = filled % BLOCK_SAMPLES;
    if (filled < BLOCK_SAMPLES) return;
    const exponent = exponentOf(this.peak);
    this.blocks ??= new Uint8Array(2 * LIMITS.speechSecondsPerSpeaker * WORKING_RATE);
    quantize(this.waiting, exponent, blockAt(this.blocks, this.exponents.push(exponent) - 1));
    this.push(samples.subarray(piece.length));
  }

  async finish(): Promise<Speech> {
    const { blocks, exponents, filled } = this;
    const exponent = exponentOf(this.peak);
    const bytes = 2 * (exponents.length * BLOCK_SAMPLES + filled);
    // A view takes all of its buffer to another thread.
    const pcm = !blocks
      ? new Uint8Array(bytes)
      : blocks[2 * bytes < blocks.length ? 'slice' : 'subarray'](0, bytes);
    for (const [index, own] of exponents.entries()) {
      const block = blockAt(pcm, index);
      if (own !== exponent) quantize(unpackSpeech({ pcm: block, exponent: own }), exponent, block);
    }
    quantize(this.waiting.subarray(0, filled), exponent, blockAt(pcm, exponents.length));
    return { id: await digest(pcm), pcm, exponent };
  }
}

export function packSpeech(pieces: Iterable<Float32Array>): Promise<Speech> {
  const packer = new SpeechPacker();
  for (const samples of pieces) packer.push(samples);
  return packer.finish();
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
  // Web Crypto would first copy the bytes, which may be half an hour of speech.
  const sha256 = globalThis.process?.getBuiltinModule?.('node:crypto').createHash('sha256');
  if (sha256) return sha256.update(bytes).digest('hex').slice(0, 16);
  const hash = await crypto.subtle.digest('SHA-256', bytes as Uint8Array<ArrayBuffer>);
  return hex(new DataView(hash).getBigUint64(0));
}

/** Stands for a set of recordings, in whatever order. Fingerprints combine in the same way. */
export function fingerprintOf(ids: readonly string[]): string {
  if (!ids.every(isId)) throw storeDamaged();
  return hex(ids.reduce((sum, id) => sum + BigInt(`0x${id}`), 0n));
}
