export {
  AUDIO_EXTENSIONS,
  AUDIO_LIMITS,
  AudioError,
  WORKING_RATE,
  encodeWav,
  loadAudio,
  readAudio,
  type AudioSource,
  type ReadOptions,
} from '@whospoke/dsp';
export { describeError, type ErrorInfo } from '../errors.js';
export { LIMITS, MIN_ENROLLMENT_SECONDS, WANTED_ENROLLMENT_SECONDS } from '../store/limits.js';
export { MemoryStore } from '../store/memory-store.js';
export { speakerName } from '../store/names.js';
export {
  Store,
  type ImportReport,
  type SpeakerDetails,
  type SpeakerSummary,
} from '../store/store.js';
export type { RecordingInfo } from '../store/tables.js';
export { DEFAULT_MIN_CONFIDENCE, MIN_SPEECH_SECONDS, type Identification } from './decision.js';
export type { Enrollment } from './enroll.js';
export type {
  Clip,
  ClipOptions,
  EnrollOptions,
  IdentifyOptions,
  ListenOptions,
  TimelineOptions,
} from './options.js';
export { Recognizer, type RecognizerOptions } from './recognizer.js';
export type { Roster } from './roster.js';
export type { Warning } from './warnings.js';
export { SpeechMeter } from './speech-meter.js';
