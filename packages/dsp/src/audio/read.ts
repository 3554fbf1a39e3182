import { join, joinChannels } from '../join.js';
import { WORKING_RATE } from '../stage.js';
import { Converter, ROUNDING_SECONDS } from './converter.js';
import { decodeBlocks } from './decode.js';
import { unsupported } from './errors.js';
import { AUDIO_LIMITS, limitExceeded } from './limits.js';
import {
  secondsOf,
  type AudioSource,
  type ChannelChunk,
  type DecodedAudio,
  type ReadOptions,
} from './source.js';

const MAX_CHUNK_SAMPLES = 65_536;

async function* convert(
  source: AudioSource,
  options: ReadOptions,
  toMono: boolean,
): AsyncGenerator<ChannelChunk> {
  const converter = new Converter(WORKING_RATE, toMono);
  for await (const block of decodeBlocks(source, options)) {
    for (const chunk of converter.push(block)) yield chunk;
  }
  yield* converter.finish();
}

/**
 * Streams every channel of every audio track, side by side at `WORKING_RATE`, as soon as the bytes
 * arrive. A late start or a gap makes no samples: `offset` jumps. Fails with an `AudioError`.
 *
 * @example
 * for await (const { offset, channels } of readChannels(audioFile('call.wav'))) {
 *   console.log(`${channels.length} channels from ${offset / WORKING_RATE} s`);
 * }
 */
export async function* readChannels(
  source: AudioSource,
  options: ReadOptions = {},
): AsyncGenerator<ChannelChunk> {
  for await (const { offset, channels } of convert(source, options, false)) {
    for (let at = 0; at < channels[0].length; at += MAX_CHUNK_SAMPLES) {
      const part = channels.map((channel) => channel.subarray(at, at + MAX_CHUNK_SAMPLES));
      yield { offset: offset + at, channels: part };
    }
  }
}

/**
 * Streams a source as mono at `WORKING_RATE`, in chunks of a few seconds at most, as soon as its
 * bytes arrive. It follows the active channel, and gaps become silence. The samples do not depend
 * on how the bytes were cut. Fails with an `AudioError`.
 *
 * @example
 * for await (const samples of readAudio(process.stdin)) console.log(stage.push(samples).rows);
 */
export async function* readAudio(
  source: AudioSource,
  options: ReadOptions = {},
): AsyncGenerator<Float32Array> {
  let next = Math.round((options.start ?? 0) * WORKING_RATE);
  for await (const { offset, channels } of convert(source, options, true)) {
    for (; next < offset; next += MAX_CHUNK_SAMPLES) {
      options.signal?.throwIfAborted();
      yield new Float32Array(Math.min(offset - next, MAX_CHUNK_SAMPLES));
    }
    for (let at = 0; at < channels[0].length; at += MAX_CHUNK_SAMPLES) {
      yield channels[0].subarray(at, at + MAX_CHUNK_SAMPLES);
    }
    next = offset + channels[0].length;
  }
}

function checkLoadable(samples: number): void {
  if (samples > AUDIO_LIMITS.loadedSamples) {
    throw limitExceeded('The audio is too long to hold in memory. Stream it with readAudio.');
  }
}

/**
 * All of `readAudio` in one array.
 *
 * @example
 * const firstMinute = await loadAudio(audioFile('talk.mp4'), { end: 60 });
 */
export async function loadAudio(source: AudioSource, options?: ReadOptions): Promise<Float32Array> {
  const chunks: Float32Array[] = [];
  let length = 0;
  for await (const chunk of readAudio(source, options)) {
    checkLoadable((length += chunk.length));
    chunks.push(chunk);
  }
  return join(Float32Array, chunks);
}

/**
 * A whole source at its own rate, with all its channels. With no samples, it has no channels.
 *
 * @example
 * const { samples: [left, right], sampleRate } = await decodeAudio(audioFile('call.wav'));
 */
export async function decodeAudio(
  source: AudioSource,
  options: ReadOptions = {},
): Promise<DecodedAudio> {
  const blocks: Float32Array[][] = [];
  let rate: number | undefined;
  let next = options.start ?? 0;
  let length = 0;
  for await (const block of decodeBlocks(source, options)) {
    const { samples, sampleRate, time } = block;
    if (sampleRate !== (rate ??= sampleRate) || samples.length !== (blocks[0] ?? samples).length) {
      throw unsupported('Mixed-rate or mixed-channel');
    }
    const gap = time - next > ROUNDING_SECONDS ? Math.round((time - next) * sampleRate) : 0;
    checkLoadable((length += samples.length * (gap + samples[0].length)));
    if (gap > 0) blocks.push(samples.map(() => new Float32Array(gap)));
    blocks.push(samples);
    next = time + secondsOf(block);
  }
  return { samples: joinChannels(blocks), sampleRate: rate ?? WORKING_RATE };
}
