import { join, joinChannels } from '../join.js';
import { WORKING_RATE, type Stage } from '../stage.js';
import { ChannelFollower } from './channel-follower.js';
import { decodeBlocks } from './decode.js';
import { unsupported } from './errors.js';
import { AUDIO_LIMITS, limitExceeded } from './limits.js';
import { Resampler } from './resampling/resampler.js';
import type { AudioSource, DecodedAudio, ReadOptions } from './source.js';

const MAX_CHUNK_SAMPLES = 65_536;

function sameFormat(a: DecodedAudio, b: DecodedAudio): boolean {
  return a.sampleRate === b.sampleRate && a.samples.length === b.samples.length;
}

/** Brings blocks of one format to mono at the working rate. */
class Converter implements Stage<Float32Array[], Float32Array> {
  private readonly follower: ChannelFollower | undefined;
  private readonly resampler: Resampler | undefined;

  constructor(readonly format: DecodedAudio) {
    const { samples, sampleRate } = format;
    if (samples.length > 1) this.follower = new ChannelFollower(samples.length, sampleRate);
    if (sampleRate !== WORKING_RATE) this.resampler = new Resampler(sampleRate);
  }

  push(samples: Float32Array[]): Float32Array {
    const mono = this.follower?.push(samples) ?? samples[0];
    return this.resampler?.push(mono) ?? mono;
  }

  finish(): Float32Array {
    const rest = this.follower?.finish() ?? new Float32Array();
    if (!this.resampler) return rest;
    return join(Float32Array, [this.resampler.push(rest), this.resampler.finish()]);
  }
}

function* bounded(samples: Float32Array): Generator<Float32Array> {
  for (let at = 0; at < samples.length; at += MAX_CHUNK_SAMPLES) {
    yield samples.subarray(at, at + MAX_CHUNK_SAMPLES);
  }
}

/**
 * Streams a source as mono at `WORKING_RATE`, in chunks of a few seconds at most, as soon as its
 * bytes arrive. The samples do not depend on how the bytes were cut. Fails with an `AudioError`.
 */
export async function* readAudio(
  source: AudioSource,
  options: ReadOptions = {},
): AsyncGenerator<Float32Array> {
  let converter: Converter | undefined;
  for await (const block of decodeBlocks(source, options)) {
    if (!converter || !sameFormat(block, converter.format)) {
      if (converter) yield* bounded(converter.finish());
      converter = new Converter(block);
    }
    yield* bounded(converter.push(block.samples));
  }
  if (converter) yield* bounded(converter.finish());
}

function checkLoadable(samples: number): void {
  if (samples > AUDIO_LIMITS.loadedSamples) {
    throw limitExceeded('The audio is too long to hold in memory. Stream it with readAudio.');
  }
}

/** All of `readAudio` in one array. */
export async function loadAudio(source: AudioSource, options?: ReadOptions): Promise<Float32Array> {
  const chunks: Float32Array[] = [];
  let length = 0;
  for await (const chunk of readAudio(source, options)) {
    checkLoadable((length += chunk.length));
    chunks.push(chunk);
  }
  return join(Float32Array, chunks);
}

/** A whole source at its own rate, with all its channels. With no samples, it has no channels. */
export async function decodeAudio(
  source: AudioSource,
  options: ReadOptions = {},
): Promise<DecodedAudio> {
  const blocks: DecodedAudio[] = [];
  let length = 0;
  for await (const block of decodeBlocks(source, options)) {
    if (!sameFormat(block, blocks[0] ?? block)) throw unsupported('Mixed-rate or mixed-channel');
    checkLoadable((length += block.samples.length * block.samples[0].length));
    blocks.push(block);
  }
  const samples = joinChannels(blocks.map((block) => block.samples));
  return { samples, sampleRate: blocks.at(0)?.sampleRate ?? WORKING_RATE };
}
