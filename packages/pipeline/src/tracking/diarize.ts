import { WORKING_RATE } from '@whospoke/dsp';
import { rowOf } from '@whospoke/models';
import { DEFAULT_METHOD, loadMethod } from '../methods/index.js';
import type { Roster } from '../recognition/roster.js';
import { cluster } from './cluster.js';
import { sketchesOf } from './sketch.js';
import { StepCutter, type Step } from './steps.js';
import type { Timeline } from './timeline.js';
import { TurnWriter } from './turns.js';
import { Passage } from './passage.js';
import { pooled, scaleTo } from './vectors.js';

export interface DiarizeOptions {
  /** The number of speakers, where it is known. */
  readonly count?: number;
  /** People whose voices get their names. */
  readonly roster?: Roster;
  readonly minConfidence?: number;
}

/** Who spoke when, with nobody enrolled. */
export async function diarizeAudio(
  chunks: AsyncIterable<Float32Array> | Iterable<Float32Array>,
  { count, roster }: DiarizeOptions = {},
): Promise<Timeline> {
  const method = roster?.method ?? (await loadMethod(DEFAULT_METHOD));
  const cutter = new StepCutter(method);
  const steps: Step[] = [];
  let duration = 0;
  for await (const chunk of chunks) {
    duration += chunk.length / WORKING_RATE;
    for (const step of cutter.push(chunk)) steps.push(step);
  }
  steps.push(...cutter.finish());
  const writer = new TurnWriter();
  if (steps.length > 0) {
    const voices = new Passage(steps).voices(count);
    const sums = pooled(sketchesOf(steps.map(({ speech }) => speech)), voices);
    for (let row = 0; row < sums.rows; row++) scaleTo(rowOf(sums, row), 1);
    const labels = cluster(
      sums,
      new Array(sums.rows).fill(1),
      count ? { atMost: count } : { maxCost: 1.5 },
    );
    writer.write(
      steps.map((step, i) => ({ ...step, speaker: `speaker-${labels[voices[i]] + 1}` })),
    );
  }
  writer.finish(duration);
  return writer.timeline(duration);
}
