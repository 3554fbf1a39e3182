import { abortable, notASource, openBytes } from './bytes/open.js';
import { ByteReader } from './bytes/reader.js';
import { finiteSample } from './codecs/pcm.js';
import type { Container } from './containers/container.js';
import { detectContainer } from './containers/detect.js';
import { pcmLayout, readBlocks } from './containers/fixed-blocks.js';
import { AudioError, damaged } from './errors.js';
import { Excerpt } from './excerpt.js';
import { checkChannels, checkSampleRate } from './limits.js';
import { PacketDecoder } from './packet-decoder.js';
import type {
  AudioSource,
  DecodedAudio,
  EncodedSource,
  RawPcmSource,
  ReadOptions,
  SampleSource,
} from './source.js';

const BLOCK_FRAMES = 65_536;

/** The wanted part of a source, block by block, at its own rate and with its own channels. */
export async function* decodeBlocks(
  source: AudioSource,
  options: ReadOptions,
): AsyncGenerator<DecodedAudio> {
  const excerpt = new Excerpt(options);
  options.signal?.throwIfAborted();
  if (typeof source !== 'object' || source === null) throw notASource();
  const blocks =
    'samples' in source
      ? splitSamples(source, excerpt, options)
      : 'pcm' in source
        ? decodeBytes(source.pcm, excerpt, options, rawPcm(source))
        : decodeBytes(source, excerpt, options);
  for await (const block of blocks) {
    yield excerpt.cut(block);
    if (excerpt.isComplete) break;
  }
  excerpt.checkNotEmpty();
  options.onProgress?.(1);
}

function* splitSamples(
  { samples, sampleRate }: SampleSource,
  excerpt: Excerpt,
  { onProgress }: ReadOptions,
): Generator<DecodedAudio> {
  const channels = Array.isArray(samples) ? samples : [samples];
  if (!channels.every((one) => one instanceof Float32Array && one.length === channels[0].length)) {
    throw new AudioError('invalid-argument', 'Samples must be Float32Arrays of one length.');
  }
  checkChannels(channels.length);
  checkSampleRate(sampleRate);
  const { length } = channels[0];
  excerpt.announceSeconds(length / sampleRate);
  for (let at = excerpt.claimLeadIn() * sampleRate; at < length; at += BLOCK_FRAMES) {
    onProgress?.(at / length);
    const block = channels.map((channel) => finiteCopy(channel.subarray(at, at + BLOCK_FRAMES)));
    yield { samples: block, sampleRate };
  }
}

function finiteCopy(samples: Float32Array): Float32Array {
  const copy = new Float32Array(samples.length);
  for (let i = 0; i < copy.length; i++) copy[i] = finiteSample(samples[i]);
  return copy;
}

function rawPcm({ sampleRate, channels = 1, encoding = 's16le' }: RawPcmSource): Container {
  if (encoding !== 's16le' && encoding !== 'f32le') {
    throw new AudioError('invalid-argument', 'Raw PCM must be encoded as s16le or f32le.');
  }
  const layout = pcmLayout({
    encoding: encoding === 's16le' ? 'signed' : 'float',
    bytesPerSample: encoding === 's16le' ? 2 : 4,
    littleEndian: true,
    channels,
    sampleRate,
  });
  return (reader, reading) => readBlocks(reader, reading, layout, Infinity);
}

async function* decodeBytes(
  source: EncodedSource,
  excerpt: Excerpt,
  { signal, onProgress }: ReadOptions,
  container?: Container,
): AsyncGenerator<DecodedAudio> {
  const bytes = await openBytes(source);
  const reader = new ByteReader(signal ? abortable(bytes, signal) : bytes);
  if (bytes.size === undefined) excerpt.liftDefaultLimit();
  let decoder: PacketDecoder | undefined;
  try {
    container ??= await detectContainer(reader);
    for await (const run of container(reader, excerpt)) {
      if (run.codec !== decoder?.codec) {
        decoder?.free();
        decoder = new PacketDecoder(run.codec, excerpt);
      }
      yield* decoder.decode(run);
      if (bytes.size) onProgress?.(reader.position / bytes.size);
    }
  } catch (error) {
    if (reader.failure) throw reader.failure;
    // Parsers leave bounds checks to DataView, so a header that is too short surfaces here.
    excerpt.tolerate(error instanceof RangeError ? damaged('a header is malformed', error) : error);
  } finally {
    decoder?.free();
    await bytes.close?.();
  }
}
