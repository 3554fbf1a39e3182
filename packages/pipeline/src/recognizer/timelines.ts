// A recognizer's calls for who spoke when.
import type { Timeline, TrackEvent } from '../core/timeline.js';
import { diarizeAudio } from '../tracking/diarize.js';
import { frameMethodOf, rosterOf } from '../tracking/frame-method.js';
import type { TrackOptions } from '../tracking/options.js';
import { Tracker, trackAudio } from '../tracking/tracker.js';
import type { Context } from './context.js';
import type { ListenOptions, TimelineOptions } from './options.js';

export type DiarizeOptions = TimelineOptions & { readonly count?: number };

export async function track<Audio>(
  context: Context<Audio>,
  audio: Audio,
  options: TimelineOptions & TrackOptions,
): Promise<Timeline> {
  const settings = { ...options, minConfidence: context.minConfidence(options) };
  const roster = rosterOf(await context.candidates(options.speakers));
  return trackAudio(context.read(audio, options), roster, settings);
}

export async function* trackLive<Audio>(
  context: Context<Audio>,
  audio: Audio,
  options: TimelineOptions & TrackOptions,
): AsyncGenerator<TrackEvent> {
  const live = await tracker(context, { ...options, live: options.live ?? true });
  for await (const chunk of context.read(audio, options)) yield* live.push(chunk);
  yield* live.finish();
}

export async function tracker<Audio>(
  context: Context<Audio>,
  options: ListenOptions & TrackOptions,
): Promise<Tracker> {
  const settings = { ...options, minConfidence: context.minConfidence(options) };
  return new Tracker(rosterOf(await context.candidates(options.speakers)), settings);
}

export async function diarize<Audio>(
  context: Context<Audio>,
  audio: Audio,
  options: DiarizeOptions,
): Promise<Timeline> {
  const minConfidence = context.minConfidence(options);
  const candidates = await (await context.candidateCache()).of(options.speakers);
  return diarizeAudio(context.read(audio, options), {
    count: options.count,
    method: frameMethodOf(await context.embeddingMethod()),
    roster: candidates && rosterOf(candidates),
    minConfidence,
  });
}
