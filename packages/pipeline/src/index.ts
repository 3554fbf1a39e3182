/**
 * Enrol, identify, verify, track and diarize, in Node and browsers. Start with {@link Recognizer}.
 *
 * @module @whospoke/pipeline
 */

export {
  AUDIO_LIMITS,
  AudioError,
  Resampler,
  WORKING_RATE,
  encodeWav,
  loadAudio,
  readAudio,
  readChannels,
  PCM_ENCODINGS,
  type ChannelChunk,
  type PcmEncoding,
  type AudioSource,
  type FlaggedFrames,
  type ReadOptions,
} from '@whospoke/dsp';
export type { ClipComparison, ClipEmbedding, VoiceEmbedding } from './archive/clips.js';
export type {
  AnalysisOptions,
  Appearance,
  Conversation,
  ConversationDetails,
  PcmFormat,
} from './archive/conversation.js';
export type { Conversations, Guard, SavedTranscript } from './archive/conversations.js';
export type { ScanOptions, ScanResult } from './archive/saving.js';
export type { TurnOwner } from './archive/corrections.js';
export type {
  Find,
  FindOptions,
  Findings,
  NameOptions,
  Place,
  Voice,
  Voices,
} from './archive/voices.js';
export { WhospokeError, describeError, type ErrorCode, type ErrorInfo } from './core/errors.js';
export { Intervals } from './core/intervals.js';
export type { Span, TalkTime, Timeline, TrackEvent, Turn, VoiceTurn } from './core/timeline.js';
export type { Enrollment } from './enrollment/commit.js';
export { SpeechMeter } from './enrollment/speech-meter.js';
export type { Warning } from './enrollment/warnings.js';
export { DEFAULT_MIN_CONFIDENCE, type Identification } from './identification/decision.js';
export type { Candidates } from './identification/candidates.js';
export {
  DEFAULT_METHOD,
  METHOD_INFO,
  METHOD_NAMES,
  embeddingMethod,
  loadMethod,
  type MethodName,
  type MethodSettings,
  type SettingInfo,
} from './methods/index.js';
export type { Embedder } from './methods/neural/index.js';
export type {
  BackEnd,
  Band,
  Comparison,
  Embedding,
  EmbeddingMethod,
  EmbeddingSpace,
  Extractor,
  FrontEnd,
  Method,
  Quality,
  Scorer,
  Scores,
  Segment,
  Segmenter,
} from './methods/method.js';
export type {
  Clip,
  ClipOptions,
  EnrollOptions,
  IdentifyOptions,
  ListenOptions,
  RecognizerOptions,
  TimelineOptions,
} from './recognizer/options.js';
export { Recognizer } from './recognizer/recognizer.js';
export { LIMITS, MIN_ENROLLMENT_SECONDS, WANTED_ENROLLMENT_SECONDS } from './store/limits.js';
export { MemoryStore } from './store/memory-store.js';
export { speakerName } from './store/names.js';
export type { Damage } from './store/export.js';
export type { ImportReport } from './store/import.js';
export type { Enrollee } from './store/speakers.js';
export type { ExportOptions, SpeakerDetails, SpeakerSummary, Store } from './store/store.js';
export type { RecordingInfo } from './store/tables.js';
export {
  DEFAULT_DELAY_SECONDS,
  MAX_DELAY_SECONDS,
  MIN_DELAY_SECONDS,
  type TrackOptions,
} from './diarization/options.js';
export type { Tracker } from './diarization/tracker.js';
export type { EmbeddingNetwork } from './networks/embedding.js';
export { networksFrom, type NetworkFiles, type Networks } from './networks/networks.js';
export type { SegmentationNetwork } from './networks/segmentation.js';
export type { DiarizeOptions, TrackerOptions } from './recognizer/timelines.js';
