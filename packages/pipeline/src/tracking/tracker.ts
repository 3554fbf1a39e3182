import { WORKING_RATE, type Stage } from '@whospoke/dsp';
import type { Timeline, TrackEvent } from '../core/timeline.js';
import type { Roster } from './frame-method.js';
import type { Decider } from './decider.js';
import { LiveDecider, liveStepSeconds } from './live.js';
import { LookAheadDecider } from './look-ahead.js';
import { trackSettings, type TrackOptions } from './options.js';
import { StepCutter, type Step } from './steps.js';
import { TurnWriter } from './turns.js';

// Decisions are made at multiples of this many samples, so chunk sizes cannot matter.
const LIVE_TICK = WORKING_RATE / 10;
const FILE_TICK = WORKING_RATE * 5;

/** Who speaks when: push samples at the working rate, in chunks of any size, and get events. */
export class Tracker implements Stage<Float32Array, TrackEvent[]> {
  private readonly cutter: StepCutter;
  private readonly decider: Decider;
  private readonly writer = new TurnWriter();
  private readonly steps: Step[] = [];
  private readonly tick: number;
  private samples = 0;

  constructor(roster: Roster, options: TrackOptions = {}) {
    const settings = trackSettings(options);
    if (settings.live) {
      this.cutter = new StepCutter(roster.method, liveStepSeconds(settings.delaySeconds));
      this.decider = new LiveDecider(roster, settings, this.cutter.stepSeconds);
    } else {
      this.cutter = new StepCutter(roster.method);
      this.decider = new LookAheadDecider(roster, settings);
    }
    this.tick = settings.live ? LIVE_TICK : FILE_TICK;
  }

  push(samples: Float32Array): TrackEvent[] {
    const { cutter, decider, writer, tick } = this;
    const events: TrackEvent[] = [];
    for (let from = 0; from < samples.length;) {
      const part = samples.subarray(from, from + tick - (this.samples % tick));
      from += part.length;
      this.samples += part.length;
      this.steps.push(...cutter.push(part));
      if (this.samples % tick > 0) break;
      // What falls due before the next tick has to be decided at this one.
      const decisions = decider.push(this.steps.splice(0), (this.samples + tick) / WORKING_RATE);
      events.push(...writer.write(decisions, decider.undecidedFrom ?? cutter.time));
    }
    return events;
  }

  /** The remaining events, the last of which is the summary. */
  finish(): TrackEvent[] {
    const { cutter, decider, writer } = this;
    const duration = this.samples / WORKING_RATE;
    const steps = [...this.steps.splice(0), ...cutter.finish()];
    const decisions = [...decider.push(steps, duration), ...decider.finish()];
    return [
      ...writer.write(decisions),
      ...writer.finish(duration),
      { type: 'summary', ...this.timeline() },
    ];
  }

  /** The turns that have ended so far. */
  timeline(): Timeline {
    return this.writer.timeline(this.samples / WORKING_RATE);
  }
}

/** Tracks a whole recording, given as samples at the working rate. */
export async function trackAudio(
  chunks: AsyncIterable<Float32Array> | Iterable<Float32Array>,
  roster: Roster,
  options: TrackOptions = {},
): Promise<Timeline> {
  const tracker = new Tracker(roster, options);
  for await (const chunk of chunks) tracker.push(chunk);
  tracker.finish();
  return tracker.timeline();
}
