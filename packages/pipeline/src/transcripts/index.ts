/**
 * Speakers on Whisper's JSON, SRT and WebVTT.
 *
 * @module @whospoke/pipeline/transcripts
 */

export {
  TRANSCRIPT_FILES,
  TRANSCRIPT_FORMATS,
  formatTranscript,
  type TranscriptFormat,
} from './format.js';
export { labelTranscript, type LabelOptions } from './label.js';
export { parseTranscript } from './parse.js';
export {
  MAX_TRANSCRIPT_CHARACTERS,
  type LabeledSegment,
  type LabeledTranscript,
  type Segment,
  type Transcript,
  type Word,
} from './transcript.js';
