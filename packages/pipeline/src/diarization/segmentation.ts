// Where there is speech, and where the speaker changes or two overlap.
import { WORKING_RATE, type FlaggedFrames } from '@whospoke/dsp';
import { addTo, dot } from '@whospoke/models';
import { Intervals, type Span } from '../core/intervals.js';
import {
  POWERSET,
  SEGMENTATION_LAYOUT,
  type Segmentation,
  type SegmentationNetwork,
} from '../networks/segmentation.js';
import { nearVoicing } from './voicing.js';

/** Speech without a pause. */
export interface SpeechSegment extends Span {
  /**
   * Segments that the network takes for one person's share a number, which holds for some seconds
   * only. The VAD gives none: its segments may hold several people in turn.
   */
  readonly localSpeaker?: number;
}

/** For each of the network's three local speakers, the probability that they speak in each frame. */
type Activity = readonly Float32Array[];

const SLOTS = [0, 1, 2];
// prettier-ignore
const PERMUTATIONS = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
const { window: WINDOW, hop: HOP, frame: FRAME } = SEGMENTATION_LAYOUT;
const HOP_SECONDS = HOP / WORKING_RATE;
/** Where frame 0 begins, if each frame stands for one hop around its centre. */
const FIRST_SECONDS = (FRAME - HOP) / 2 / WORKING_RATE;
/** At most. Every moment is then in two windows, and near the middle of one. */
const WINDOW_STEP_SECONDS = 5;
/** The probability at which someone speaks, and a second one, whom the network misses more often. */
const ONSET = 0.5;
const SECOND_ONSET = 0.35;
/** A segment that the network is less sure of may be music or a sneeze, so the VAD must agree. */
const SURE_PROBABILITY = 0.85;
/** A shorter gap is no pause. */
export const PAUSE_SECONDS = 0.25;
/** A shorter sound between pauses is a click or a breath. */
const CLICK_SECONDS = 0.15;
/** About -80 dBFS. A window with no louder sample is not worth a run of the network. */
const SILENT_PEAK = 1e-4;

export const isSilent = (samples: Float32Array): boolean =>
  samples.every((sample) => Math.abs(sample) < SILENT_PEAK);

/** The runs of flagged frames, without short gaps and clicks. */
export function segmentsOfFlags(flags: Uint8Array, frameSeconds: number, from: number = 0): Span[] {
  const runs: Span[] = [];
  for (let first = flags.indexOf(1); first >= 0;) {
    const pause = flags.indexOf(0, first);
    const last = pause < 0 ? flags.length : pause;
    runs.push({ start: from + first * frameSeconds, end: from + last * frameSeconds });
    first = flags.indexOf(1, last);
  }
  const { spans } = Intervals.of(runs, PAUSE_SECONDS);
  return spans.filter(({ start, end }) => end - start >= CLICK_SECONDS);
}

/** The mean over a span of values that come every `step` seconds from `first` on. */
function meanOver(
  values: Float32Array | Uint8Array,
  { start, end }: Span,
  first: number,
  step: number,
): number {
  const [from, to] = [start, end].map((time) => Math.max(0, Math.round((time - first) / step)));
  const part = values.subarray(from, to);
  let sum = 0;
  for (const value of part) sum += value;
  return sum / part.length;
}

function activityOf({ rows, columns, data }: Segmentation): Activity {
  const activity = SLOTS.map(() => new Float32Array(rows));
  for (let frame = 0; frame < rows; frame++) {
    for (let set = 1; set < columns; set++) {
      const probability = Math.exp(data[frame * columns + set]);
      for (const slot of POWERSET[set]) activity[slot][frame] += probability;
    }
  }
  return activity;
}

/** Per slot and frame, 1 for the likeliest speakers, as many as are expected to speak. */
function binarized(activity: Activity): Uint8Array[] {
  const flags = activity.map(({ length }) => new Uint8Array(length));
  const order = [...SLOTS];
  for (let frame = 0; frame < flags[0].length; frame++) {
    const expected = activity[0][frame] + activity[1][frame] + activity[2][frame];
    if (expected < ONSET) continue;
    order.sort((a, b) => activity[b][frame] - activity[a][frame]);
    flags[order[0]][frame] = 1;
    if (expected > 1 + SECOND_ONSET) flags[order[1]][frame] = 1;
  }
  return flags;
}

/** The first frame of each window. The last one ends with the audio. */
function windowStarts(samples: number): number[] {
  const last = Math.max(0, Math.ceil((samples - WINDOW) / HOP));
  const steps = Math.ceil((last * HOP_SECONDS) / WINDOW_STEP_SECONDS);
  return Array.from({ length: steps + 1 }, (_, step) => Math.round((step * last) / (steps || 1)));
}

/** Averages overlapping windows, each in the order of slots that agrees best with those before. */
class Stitcher {
  private readonly sums: Activity;
  private readonly weights: Float32Array;
  /** Per slot, the times from which it holds a local speaker with no link to the one before. */
  readonly breaks: number[][] = SLOTS.map(() => []);

  constructor(frames: number) {
    this.sums = SLOTS.map(() => new Float32Array(frames));
    this.weights = new Float32Array(frames);
  }

  add(first: number, activity: Activity): void {
    const { length } = activity[0];
    const weights = this.weights.subarray(first, first + length);
    const sums = this.sums.map((sum) => sum.subarray(first, first + length));
    const earlier = sums.map((sum) => sum.map((value, i) => value / (weights[i] || 1)));
    const shared = earlier.map((before) => activity.map((now) => dot(before, now) * HOP_SECONDS));
    const agreement = (order: number[]): number =>
      order.reduce((total, source, slot) => total + shared[slot][source], 0);
    const order = PERMUTATIONS.reduce((a, b) => (agreement(b) > agreement(a) ? b : a));
    // The network is surest in the middle of a window.
    const taper = weights.map((_, i) => Math.min(i + 1, length - i));
    const middle = (first + weights.indexOf(0) / 2) * HOP_SECONDS;
    order.forEach((source, slot) => {
      addTo(
        sums[slot],
        activity[source].map((value, i) => value * taper[i]),
      );
      if (shared[slot][source] < PAUSE_SECONDS) this.breaks[slot].push(middle);
    });
    addTo(weights, taper);
  }

  get activity(): Activity {
    return this.sums.map((sum) => sum.map((value, i) => value / (this.weights[i] || 1)));
  }
}

/** Segments audio of any length with the network, in order of their starts. */
async function segmentByNetwork(
  network: SegmentationNetwork,
  samples: Float32Array,
): Promise<(SpeechSegment & { probability: number })[]> {
  const stitcher = new Stitcher(Math.ceil(samples.length / HOP) + 1);
  const windowAt = (first: number): Float32Array =>
    samples.subarray(first * HOP, first * HOP + WINDOW);
  const starts = windowStarts(samples.length).filter((first) => !isSilent(windowAt(first)));
  const segmentations = await network.segment(starts.map(windowAt));
  starts.forEach((first, i) => stitcher.add(first, activityOf(segmentations[i])));
  // The frames stop short of both ends of the audio, and speech that reaches them goes on.
  const duration = samples.length / WORKING_RATE;
  const reach = FRAME / WORKING_RATE;
  const { activity } = stitcher;
  const speech = activity[0].map((first, i) =>
    Math.min(1, first + activity[1][i] + activity[2][i]),
  );
  return binarized(activity)
    .flatMap((flags, slot) =>
      segmentsOfFlags(flags, HOP_SECONDS, FIRST_SECONDS).map(({ start, end }) => {
        const generation = stitcher.breaks[slot].filter((time) => time < (start + end) / 2).length;
        return {
          start: start < reach ? 0 : start,
          end: end > duration - reach ? duration : end,
          probability: meanOver(speech, { start, end }, FIRST_SECONDS, HOP_SECONDS),
          localSpeaker: slot + SLOTS.length * generation,
        };
      }),
    )
    .sort((a, b) => a.start - b.start);
}

/** A front end's frames from some moment on. */
export interface TimedFrames extends FlaggedFrames {
  readonly start: number;
  readonly frameSeconds: number;
}

/**
 * The speech in samples that begin at `start`, in order and on the recording's clock: by the
 * network where there is one, and otherwise by the VAD's flags.
 */
export async function segment(
  network: SegmentationNetwork | undefined,
  { samples, start }: { readonly samples: Float32Array; readonly start: number },
  frames: TimedFrames,
): Promise<SpeechSegment[]> {
  const found = network
    ? (await segmentByNetwork(network, samples)).filter(
        (each) =>
          each.probability >= SURE_PROBABILITY ||
          meanOver(frames.isSpeech, each, frames.start - start, frames.frameSeconds) >= 0.5,
      )
    : nearVoicing(
        samples,
        segmentsOfFlags(frames.isSpeech, frames.frameSeconds, frames.start - start),
      );
  const duration = samples.length / WORKING_RATE;
  return found.map((each) => ({
    ...each,
    start: start + each.start,
    end: start + Math.min(each.end, duration),
  }));
}
