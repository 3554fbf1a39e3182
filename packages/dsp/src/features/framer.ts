import { join } from '../join.js';
import { WORKING_RATE, type Stage } from '../stage.js';

const raisedCosine = (pedestal: number, turns: number): number =>
  pedestal - (1 - pedestal) * Math.cos(2 * Math.PI * turns);

/** Hann and Hamming are periodic, as in SciPy and librosa. Povey's is symmetric, as in Kaldi. */
const WINDOWS = {
  hann: (n: number, length: number) => raisedCosine(0.5, n / length),
  hamming: (n: number, length: number) => raisedCosine(0.54, n / length),
  povey: (n: number, length: number) => raisedCosine(0.5, n / (length - 1)) ** 0.85,
};

export type WindowName = keyof typeof WINDOWS;

export function windowOf(name: WindowName, length: number): Float64Array {
  return new Float64Array(length).map((_, n) => WINDOWS[name](n, length));
}

export interface FrameSettings {
  readonly frameMs: number;
  /** From one frame to the next; at most `frameMs`. */
  readonly hopMs: number;
  readonly window: WindowName;
  /** The p of y[n] = x[n] - p x[n-1], applied within each frame. By default 0. */
  readonly preemphasis?: number;
  /** As in Kaldi: frame `i` starts with hop `i`, and only frames wholly within the audio exist. */
  readonly snipEdges?: boolean;
}

/** In samples. */
export interface FrameLayout {
  readonly length: number;
  readonly hop: number;
  /** The frame, padded with zeros to a power of two. */
  readonly fftSize: number;
}

const SAMPLES_PER_MS = WORKING_RATE / 1000;
const MIN_FRAME_SAMPLES = 8;

export function frameLayout({ frameMs, hopMs }: FrameSettings): FrameLayout {
  const hop = Math.round(hopMs * SAMPLES_PER_MS);
  // A frame reaches equally far beyond both ends of its hop.
  const length = hop + 2 * Math.round((frameMs * SAMPLES_PER_MS - hop) / 2);
  if (!(length >= MIN_FRAME_SAMPLES && hop >= 1 && hop <= length)) {
    throw new RangeError(`Cannot cut frames of ${frameMs} ms every ${hopMs} ms.`);
  }
  return { length, hop, fftSize: 2 ** Math.ceil(Math.log2(length)) };
}

/**
 * The exact time from one frame to the next, once `hopMs` is rounded to whole samples.
 *
 * @example
 * const time = frame * hopSeconds(HC_GMM_FEATURES);
 */
export function hopSeconds(settings: FrameSettings): number {
  return frameLayout(settings).hop / WORKING_RATE;
}

/** Overlapping frames in one run of samples: frame `i` starts `i` hops in. */
export interface FrameRun {
  readonly frames: number;
  readonly samples: Float32Array;
}

/**
 * Cuts a stream into frames. Frame `i` is centred on the middle of hop `i`, and exists if that
 * middle lies within the audio. The audio is mirrored beyond its ends, as silence there would be
 * heard as a click. `snipEdges` does without both.
 */
export class Framer implements Stage<Float32Array, FrameRun> {
  /** Samples by which a frame starts before its hop. */
  private readonly lead: number;
  /** The latest samples: enough for any unfinished frame and for its mirror image. */
  private recent: Float32Array = new Float32Array(0);
  private received = 0;
  private framesCut = 0;

  constructor(
    private readonly layout: FrameLayout,
    private readonly snipEdges = false,
  ) {
    this.lead = snipEdges ? 0 : (layout.length - layout.hop) >> 1;
  }

  push(samples: Float32Array): FrameRun {
    const { length, hop } = this.layout;
    const latest = join(Float32Array, [this.recent, samples]);
    this.received += samples.length;
    this.recent = latest.slice(-length);
    return this.cutUpTo(Math.floor((this.received + this.lead - length) / hop) + 1, latest);
  }

  finish(): FrameRun {
    const frameCount = this.snipEdges ? 0 : Math.round(this.received / this.layout.hop);
    return this.cutUpTo(frameCount, this.recent);
  }

  private cutUpTo(frameCount: number, latest: Float32Array): FrameRun {
    const { layout, received } = this;
    const frames = frameCount - this.framesCut;
    if (frames <= 0) return { frames: 0, samples: new Float32Array(0) };
    // Positions count from the start of the audio.
    const start = this.framesCut * layout.hop - this.lead;
    const end = start + (frames - 1) * layout.hop + layout.length;
    const latestStart = received - latest.length;
    const mirrored = (at: number): number =>
      at < 0 ? mirrored(-1 - at) : at < received ? at : mirrored(2 * received - 1 - at);

    const samples = new Float32Array(end - start);
    const first = Math.max(start, 0);
    samples.set(latest.subarray(first - latestStart, end - latestStart), first - start);
    for (let at = start; at < 0; at++) samples[at - start] = latest[mirrored(at) - latestStart];
    for (let at = received; at < end; at++) {
      samples[at - start] = latest[mirrored(at) - latestStart];
    }
    this.framesCut = frameCount;
    return { frames, samples };
  }
}
