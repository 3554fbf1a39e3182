import { WORKING_RATE, type Stage } from '@whospoke/dsp';
import type { Roster } from '../recognition/roster.js';
import { LiveDecider } from './live.js';
import { MAX_DELAY_SECONDS, trackSettings, type TrackOptions } from './options.js';
import { StepCutter } from './steps.js';
import type { Timeline, TrackEvent } from './timeline.js';
import { TurnWriter } from './turns.js';

/** Decisions fall due at multiples of this many samples, so that chunk sizes cannot matter. */
const TICK = WORKING_RATE / 10;

/** Who speaks when: push samples at the working rate, in chunks of any size, and get events. */
export class Tracker implements Stage<Float32Array, TrackEvent[]> {
  private readonly cutter: StepCutter;
  private readonly decider: LiveDecider;
  private readonly writer: TurnWriter;
  private readonly delaySeconds: number;
  private samples = 0;

  constructor(roster: Roster, options: TrackOptions = {}) {
    const settings = trackSettings(options);
    this.cutter = new StepCutter(roster.method);
    this.decider = new LiveDecider(roster, settings);
    this.writer = new TurnWriter();
    this.delaySeconds = settings.live ? settings.delaySeconds : MAX_DELAY_SECONDS;
  }

  push(samples: Float32Array): TrackEvent[] {
    const events: TrackEvent[] = [];
    for (let from = 0; from < samples.length;) {
      const part = samples.subarray(from, from + TICK - (this.samples % TICK));
      from += part.length;
      this.samples += part.length;
      for (const step of this.cutter.push(part)) this.decider.push(step);
      if (this.samples % TICK === 0) {
        const due = (this.samples + TICK) / WORKING_RATE - this.delaySeconds;
        events.push(
          ...this.writer.write(this.decider.decide(due), Math.min(due, this.cutter.time)),
        );
      }
    }
    return events;
  }

  /** The remaining events, the last of which is the summary. */
  finish(): TrackEvent[] {
    for (const step of this.cutter.finish()) this.decider.push(step);
    const events = this.writer.write(this.decider.decide(Infinity));
    return [
      ...events,
      ...this.writer.finish(this.samples / WORKING_RATE),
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
