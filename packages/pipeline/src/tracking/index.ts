export { diarizeAudio, type DiarizeOptions } from './diarize.js';
export {
  DEFAULT_DELAY_SECONDS,
  MAX_DELAY_SECONDS,
  MIN_DELAY_SECONDS,
  type TrackOptions,
} from './options.js';
export type { Span, TalkTime, Timeline, TrackEvent, Turn } from './timeline.js';
export { MAX_SPEAKERS } from './linker.js';
export { Tracker, trackAudio } from './tracker.js';
