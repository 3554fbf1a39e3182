// A recognizer's calls for who spoke when.
import { readChannels, type ChannelChunk } from '@whospoke/dsp';
import type { Timeline, TrackEvent } from '../core/timeline.js';
import type { Blocks } from '../diarization/chunks.js';
import { NOBODY, StoreFollower, type Enrolled } from '../diarization/enrolled.js';
import type { VoiceDetails } from '../diarization/offline.js';
import { settingsOf, type Settings, type TrackOptions } from '../diarization/options.js';
import { Tracker, type Engine } from '../diarization/tracker.js';
import type { Context } from './context.js';
import type { ListenOptions, TimelineOptions } from './options.js';

export type TrackerOptions = ListenOptions &
  TrackOptions &
  Pick<TimelineOptions, 'start' | 'signal' | 'onSamples'>;
export type DiarizeOptions = TimelineOptions & Omit<TrackOptions, 'closedSet' | 'labelStrangers'>;

/** A timeline, with what it takes to know its voices again elsewhere. */
export interface Diarization {
  readonly timeline: Timeline;
  /** The id of the embedding space. Embeddings are comparable only within one. */
  readonly model: string;
  /** In order of first appearance. */
  readonly voices: readonly VoiceDetails[];
}

export async function track<Audio>(
  context: Context<Audio>,
  audio: Audio,
  options: TimelineOptions & TrackOptions,
): Promise<Timeline> {
  return timelineOf(
    await tracker(context, options),
    readChannels(context.sourceOf(audio), options),
  );
}

export function diarize<Audio>(
  context: Context<Audio>,
  audio: Audio,
  options: DiarizeOptions,
): Promise<Timeline> {
  return track(context, audio, { ...options, closedSet: false, labelStrangers: true });
}

export async function* trackLive<Audio>(
  context: Context<Audio>,
  audio: Audio,
  options: TimelineOptions & TrackOptions,
): AsyncGenerator<TrackEvent> {
  const live = await tracker(context, { ...options, live: options.live ?? true });
  for await (const chunk of readChannels(context.sourceOf(audio), options)) {
    yield* await live.push(chunk);
  }
  yield* await live.finish();
}

export async function tracker<Audio>(
  context: Context<Audio>,
  options: TrackerOptions,
): Promise<Tracker> {
  const settings = settingsOf({ ...options, minConfidence: context.minConfidence(options) });
  const { speakers, signal } = options;
  const cache = await context.candidateCache();
  const needsNames =
    settings.closedSet || (!settings.labelStrangers && (speakers || !settings.live));
  const first = await (needsNames
    ? context.candidates(speakers, signal)
    : cache.of(speakers, signal));
  const enrolled = new StoreFollower(context.store, cache, first, speakers !== undefined);
  return new Tracker(await engineOf(context, enrolled, settings), cache.method.name, settings);
}

/** Diarizes without a look at the store: the voices are `speaker-1`, `speaker-2` and so on. */
export async function findVoices<Audio>(
  context: Context<Audio>,
  audio: Audio,
  options: Omit<DiarizeOptions, keyof ListenOptions | 'live' | 'delaySeconds'> = {},
): Promise<Diarization> {
  const settings = settingsOf({ ...options, minConfidence: 1, labelStrangers: true, live: false });
  const { OfflineEngine } = await import('../diarization/offline.js');
  const blocks = await blocksOf(context, false);
  const engine = new OfflineEngine(blocks, NOBODY, settings);
  const { name, space } = blocks.embedder;
  const timeline = await timelineOf(
    new Tracker(engine, name, settings),
    readChannels(context.sourceOf(audio), options),
  );
  return { timeline, model: space.id, voices: engine.details() };
}

async function engineOf<Audio>(
  context: Context<Audio>,
  enrolled: Enrolled,
  settings: Settings,
): Promise<Engine> {
  const method = await context.method();
  if (method.name === 'markov' && !settings.labelStrangers) {
    const { MarkovTracker } = await import('../diarization/markov-tracker.js');
    return new MarkovTracker(method, enrolled, settings);
  }
  const blocks = await blocksOf(context, true);
  return settings.live
    ? new (await import('../diarization/live.js')).LiveEngine(blocks, enrolled, settings)
    : new (await import('../diarization/offline.js')).OfflineEngine(blocks, enrolled, settings);
}

async function blocksOf<Audio>(context: Context<Audio>, withNames: boolean): Promise<Blocks> {
  const embedder = await context.embeddingMethod();
  return {
    segmentation: await (await context.networks())?.segmentation?.load(),
    embedder,
    method: withNames ? await context.method() : embedder,
  };
}

async function timelineOf(
  tracker: Tracker,
  chunks: AsyncIterable<ChannelChunk>,
): Promise<Timeline> {
  for await (const chunk of chunks) await tracker.push(chunk);
  await tracker.finish();
  return tracker.timeline();
}
