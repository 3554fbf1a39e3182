import { WORKING_RATE } from '../stage.js';
import type { WindowName } from './windows.js';

export interface FrameSettings {
  readonly frameMs: number;
  /** From one frame to the next; at most `frameMs`. */
  readonly hopMs: number;
  readonly window: WindowName;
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

/** The exact time from one frame to the next, once `hopMs` is rounded to whole samples. */
export function hopSeconds(settings: FrameSettings): number {
  return frameLayout(settings).hop / WORKING_RATE;
}

/** Takes the frame that starts at `offset`, the `row`th of the current call. */
export type FrameVisitor = (samples: Float32Array, offset: number, row: number) => void;

/**
 * Cuts a stream into overlapping frames. Frame `i` is centred on the middle of hop `i`, and exists
 * if that middle lies within the audio. The audio is mirrored beyond its ends, as silence there
 * would be heard as a click.
 */
export class Framer {
  /** Samples by which a frame starts before its hop. */
  private readonly lead: number;
  /** The latest samples: enough for any unfinished frame and for its mirror image. */
  private readonly recent: Float32Array;
  private readonly pieced: Float32Array;
  private received = 0;
  private nextFrame = 0;

  constructor(private readonly layout: FrameLayout) {
    this.lead = (layout.length - layout.hop) >> 1;
    this.recent = new Float32Array(layout.length);
    this.pieced = new Float32Array(layout.length);
  }

  /** How many frames `push` will visit, given that many samples. */
  countOnPush(samples: number): number {
    const { length, hop } = this.layout;
    const complete = Math.floor((this.received + samples + this.lead - length) / hop) + 1;
    return Math.max(0, complete - this.nextFrame);
  }

  countOnFinish(): number {
    return Math.round(this.received / this.layout.hop) - this.nextFrame;
  }

  push(samples: Float32Array, visit: FrameVisitor): void {
    this.visitFrames(samples, this.countOnPush(samples.length), visit);
    const kept = Math.min(samples.length, this.recent.length);
    this.recent.copyWithin(0, kept);
    this.recent.set(samples.subarray(samples.length - kept), this.recent.length - kept);
    this.received += samples.length;
  }

  finish(visit: FrameVisitor): void {
    this.visitFrames(new Float32Array(0), this.countOnFinish(), visit);
  }

  private visitFrames(samples: Float32Array, count: number, visit: FrameVisitor): void {
    const { length, hop } = this.layout;
    for (let row = 0; row < count; row++) {
      const start = this.nextFrame++ * hop - this.lead;
      const offset = start - this.received;
      if (offset >= 0 && offset + length <= samples.length) visit(samples, offset, row);
      else visit(this.pieceTogether(start, samples), 0, row);
    }
  }

  /** A frame that crosses the edge of the chunk or of the audio. */
  private pieceTogether(start: number, samples: Float32Array): Float32Array {
    const { pieced, recent, received } = this;
    const total = received + samples.length;
    for (let i = 0; i < pieced.length; i++) {
      let at = start + i;
      while (at < 0 || at >= total) at = at < 0 ? -1 - at : 2 * total - 1 - at;
      pieced[i] = at < received ? recent[recent.length + at - received] : samples[at - received];
    }
    return pieced;
  }
}
