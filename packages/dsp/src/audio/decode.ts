import { abortable, notASource, openBytes, Rewinder } from './bytes/open.js';
import { ByteReader } from './bytes/reader.js';
import { finiteSample, type PcmFormat } from './codecs/pcm.js';
import type { Container } from './containers/container.js';
import { detectContainer } from './containers/detect.js';
import { pcmLayout, readBlocks } from './containers/fixed-blocks.js';
import { AudioError, damaged, type AudioErrorCode } from './errors.js';
import { Excerpt } from './excerpt.js';
import { checkChannels, checkSampleRate } from './limits.js';
import type {
  AudioSource,
  TimedAudio,
  EncodedSource,
  OpenBytes,
  RawPcmSource,
  ReadOptions,
  SampleSource,
  PcmEncoding,
} from './source.js';
import { Tracks } from './tracks.js';

const BLOCK_FRAMES = 65_536;
/** What ffmpeg may be able to read all the same. */
const REFUSALS: AudioErrorCode[] = ['not-audio', 'unsupported-codec', 'missing-dependency'];
const RAW_FORMATS: Record<PcmEncoding, Pick<PcmFormat, 'encoding' | 'bytesPerSample'>> = {
  s16le: { encoding: 'signed', bytesPerSample: 2 },
  f32le: { encoding: 'float', bytesPerSample: 4 },
  mulaw: { encoding: 'mu-law', bytesPerSample: 1 },
  alaw: { encoding: 'a-law', bytesPerSample: 1 },
};

/** The wanted part of a source, block by block, at its own rate and with its own channels. */
export async function* decodeBlocks(
  source: AudioSource,
  options: ReadOptions,
): AsyncGenerator<TimedAudio> {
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
): Generator<TimedAudio> {
  const channels = Array.isArray(samples) ? samples : [samples];
  if (!channels.every((one) => one instanceof Float32Array || one instanceof Int16Array)) {
    throw new AudioError(
      'invalid-argument',
      'Samples must be a Float32Array (from -1 to 1) or an Int16Array, or one for each channel.',
    );
  }
  if (channels.some(({ length }) => length !== channels[0].length)) {
    throw new AudioError('invalid-argument', 'All channels must have the same length.');
  }
  checkChannels(channels.length);
  checkSampleRate(sampleRate);
  const { length } = channels[0];
  excerpt.announceSeconds(length / sampleRate);
  const first = excerpt.claimLeadIn() * sampleRate;
  for (let at = first; at < length; at += BLOCK_FRAMES) {
    onProgress?.(at / length);
    const block = channels.map((channel) => floatCopy(channel.subarray(at, at + BLOCK_FRAMES)));
    yield { samples: block, sampleRate, time: (at - first) / sampleRate };
  }
}

function floatCopy(samples: Float32Array | Int16Array): Float32Array {
  const copy = new Float32Array(samples);
  const scale = samples instanceof Int16Array ? 2 ** -15 : 1;
  for (let i = 0; i < copy.length; i++) copy[i] = finiteSample(copy[i] * scale);
  return copy;
}

function rawPcm({ sampleRate, channels = 1, encoding = 's16le' }: RawPcmSource): Container {
  if (!Object.hasOwn(RAW_FORMATS, encoding)) {
    const names = Object.keys(RAW_FORMATS).join(', ');
    throw new AudioError('invalid-argument', `The encoding of raw PCM must be one of ${names}.`);
  }
  const layout = pcmLayout({ ...RAW_FORMATS[encoding], littleEndian: true, channels, sampleRate });
  return (reader, reading) => readBlocks(reader, reading, layout, Infinity);
}

/** Tries the readers here, then ffmpeg, and last whichever tracks the readers here can manage. */
async function* decodeBytes(
  source: EncodedSource,
  excerpt: Excerpt,
  options: ReadOptions,
  container?: Container,
): AsyncGenerator<TimedAudio> {
  const bytes = await openBytes(source);
  excerpt.path = bytes.path;
  if (bytes.size === undefined) excerpt.liftDefaultLimit();
  const rewinder = new Rewinder(abortable(bytes, options.signal));
  const decode = (opened: OpenBytes): AsyncGenerator<TimedAudio> =>
    decodeContainer(opened, excerpt, options, container, () => {
      rewinder.release();
      excerpt.hasFallback = false;
    });
  const isRefusal = (error: unknown): boolean =>
    rewinder.canRewind && error instanceof AudioError && REFUSALS.includes(error.code);

  let transcoded: OpenBytes | undefined;
  try {
    if (!container && globalThis.process?.getBuiltinModule !== undefined) {
      excerpt.hasFallback = true;
      try {
        return yield* decode(rewinder.fromStart());
      } catch (error) {
        if (!isRefusal(error)) throw error;
      }
      excerpt.hasFallback = false;
      const { transcode } = await import('../node/ffmpeg.js');
      transcoded = await transcode(rewinder.fromStart(), options);
      try {
        return yield* decode(abortable(transcoded, options.signal));
      } catch (error) {
        if (!isRefusal(error)) throw error;
      }
    }
    yield* decode(rewinder.fromStart());
  } finally {
    await transcoded?.close?.();
    await bytes.close?.();
  }
}

async function* decodeContainer(
  bytes: OpenBytes,
  excerpt: Excerpt,
  { onProgress }: ReadOptions,
  container: Container | undefined,
  onAccepted: () => void,
): AsyncGenerator<TimedAudio> {
  const reader = new ByteReader(bytes);
  const tracks = new Tracks(excerpt);
  try {
    container ??= await detectContainer(reader);
    for await (const next of container(reader, excerpt)) {
      for await (const block of tracks.push(next)) {
        onAccepted();
        yield block;
      }
      if (bytes.size) onProgress?.(reader.position / bytes.size);
    }
  } catch (error) {
    if (reader.failure) throw reader.failure;
    // Parsers leave bounds checks to DataView, so a header that is too short surfaces here.
    excerpt.tolerate(error instanceof RangeError ? damaged('a header is malformed', error) : error);
  } finally {
    tracks.free();
  }
  yield* tracks.finish();
}
