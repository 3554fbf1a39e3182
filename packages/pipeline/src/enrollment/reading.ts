// From a file to the audio that a store keeps of it: the chosen ranges, on the active channel, with
// long pauses shortened. No model has a part in this, so what is kept suits any method.
import {
  ChannelFollower,
  MelSpectrogram,
  SpeechDetector,
  WORKING_RATE,
  hopSeconds,
  melCenters,
  readChannels,
  type AudioSource,
  type MelSettings,
  type ReadOptions,
} from '@whospoke/dsp';
import { WhospokeError } from '../core/errors.js';
import { Intervals, type Span } from '../core/intervals.js';
import type { Samples } from '../methods/method.js';
import { LIMITS } from '../store/limits.js';
import { SpeechPacker, type Speech } from '../store/speech.js';

export interface FileOptions extends ReadOptions {
  /** Several stretches, in place of `start` and `end`. */
  readonly ranges?: readonly Span[];
}

/** Takes seconds of audio that was cut and joined back to the times that they came from. */
export type Clock = (span: Span) => Span[];

export interface CutAudio {
  /** What stands clear of the noise floor, speech or not. */
  readonly soundSeconds: number;
  /** Whether sound went on past what a store keeps of one person. */
  readonly isTruncated: boolean;
  readonly clock: Clock;
}

export interface ReadFile extends CutAudio {
  readonly speech: Speech;
  /** The opening of each channel, where there are several. */
  readonly channels: Float32Array[][];
  readonly channelClock: Clock;
}

/** Coarse, since it only has to find sound. */
const BANDS: MelSettings = {
  frameMs: 25,
  hopMs: 20,
  window: 'hann',
  bands: 20,
  lowHz: 100,
  highHz: 7600,
};
const HOP = Math.round(hopSeconds(BANDS) * WORKING_RATE);
/** Samples kept on each side of a sound. Methods learn the noise floor from them. */
const MARGIN = 0.4 * WORKING_RATE;
/** Over all channels. A party who first speaks later is still heard on the active channel. */
const OPENING_SAMPLES = 180 * WORKING_RATE;

/** The same stretch of each channel. `span` counts samples from the start of the file. */
interface Chunk {
  readonly span: Span;
  readonly channels: Float32Array[];
}

export async function readFile(source: AudioSource, options: FileOptions): Promise<ReadFile> {
  const taken: Span[] = [];
  const openings: Float32Array[][] = [];
  let room = OPENING_SAMPLES;
  const remember = ({ span, channels }: Chunk): void => {
    const isJoin = taken.push(span) > 1 && channels.length !== openings.length;
    if (isJoin || channels.length === 1) room = 0;
    if (room <= 0) return;
    channels.forEach((samples, i) => (openings[i] ??= []).push(samples.slice()));
    room -= channels.length * channels[0].length;
  };
  const packer = new SpeechPacker();
  const cut = await cutPauses(readRanges(source, options, remember), (piece) => packer.push(piece));
  const channelClock = clockOf(taken);
  const clock: Clock = (span) => cut.clock(span).flatMap(channelClock);
  return { ...cut, speech: await packer.finish(), clock, channels: openings, channelClock };
}

/** The active channel of the chosen ranges, end to end, from one pass over the file. */
export async function* readRanges(
  source: AudioSource,
  { ranges, ...options }: FileOptions,
  onChunk?: (chunk: Chunk) => void,
): AsyncGenerator<Float32Array> {
  if (ranges?.length === 0 || ranges?.some(({ start, end }) => !(start >= 0 && end > start))) {
    const message = 'A range must start at 0 or later, and end after that.';
    throw new WhospokeError('invalid-argument', message);
  }
  const { spans } = Intervals.of(ranges ?? [{ start: 0, end: Infinity }]);
  const bounds = ranges && { start: spans[0].start, end: spans[spans.length - 1].end };
  const wanted = Intervals.of(spans.map(inSamples));
  let follower: ChannelFollower | undefined;
  let count = 1;
  for await (const { offset, channels: whole } of readChannels(source, { ...options, ...bounds })) {
    if (whole.length !== count) {
      if (follower) yield follower.finish();
      count = whole.length;
      follower = count > 1 ? new ChannelFollower(count, WORKING_RATE) : undefined;
    }
    for (const span of wanted.crop({ start: offset, end: offset + whole[0].length }).spans) {
      const channels = whole.map((each) => each.subarray(span.start - offset, span.end - offset));
      onChunk?.({ span, channels });
      yield follower?.push(channels) ?? channels[0];
    }
  }
  if (follower) yield follower.finish();
}

/** Shortens the long pauses of a stream, and stops reading once a person would be full. */
export async function cutPauses(
  chunks: Samples,
  keep?: (piece: Float32Array) => void,
): Promise<CutAudio> {
  const spectrogram = new MelSpectrogram(BANDS);
  const detector = new SpeechDetector(melCenters(BANDS), hopSeconds(BANDS));
  const undecided: Float32Array[] = [];
  const kept: Span[] = [];
  /** What is to be kept of the samples from `position` on. */
  let wanted = Intervals.of([]);
  let [position, flagged, sound] = [0, 0, 0];
  let room = LIMITS.speechSecondsPerSpeaker * WORKING_RATE;

  const mark = (flags: Uint8Array): void => {
    const spans = [...wanted.crop({ start: position, end: Infinity }).spans];
    for (const isSound of flags) {
      if (isSound) spans.push({ start: flagged - MARGIN, end: flagged + HOP + MARGIN });
      sound += isSound * HOP;
      flagged += HOP;
    }
    wanted = Intervals.of(spans);
  };
  const keepUpTo = (limit: number): void => {
    while (undecided.length > 0 && position + undecided[0].length <= limit) {
      const chunk = undecided.shift()!;
      for (const span of wanted.crop({ start: position, end: position + chunk.length }).spans) {
        const length = span.end - span.start;
        const from = span.start - position;
        if (room > 0) keep?.(chunk.subarray(from, from + Math.min(length, room)));
        kept.push(span);
        room -= length;
      }
      position += chunk.length;
    }
  };

  for await (const chunk of chunks) {
    undecided.push(chunk);
    mark(detector.push(spectrogram.push(chunk)));
    keepUpTo(flagged - MARGIN);
    if (room < 0) break;
  }
  mark(detector.push(spectrogram.finish()));
  mark(detector.finish());
  keepUpTo(Infinity);
  return {
    soundSeconds: sound / WORKING_RATE,
    isTruncated: room < 0,
    clock: clockOf(kept),
  };
}

const inSamples = ({ start, end }: Span): Span => ({
  start: Math.round(start * WORKING_RATE),
  end: Math.round(end * WORKING_RATE),
});

/** For audio that was joined from these spans of samples. */
function clockOf(origins: readonly Span[]): Clock {
  const { spans } = Intervals.of(origins);
  return (seconds) => {
    const { start, end } = inSamples(seconds);
    let joined = 0;
    return spans.flatMap((origin) => {
      const shift = origin.start - joined;
      joined += origin.end - origin.start;
      const from = Math.max(start + shift, origin.start) / WORKING_RATE;
      const to = Math.min(end + shift, origin.end) / WORKING_RATE;
      return from < to ? [{ start: from, end: to }] : [];
    });
  };
}
