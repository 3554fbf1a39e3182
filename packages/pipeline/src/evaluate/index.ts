/**
 * Identification, verification and diarization error rates on your own data, in Node.
 *
 * @module @whospoke/pipeline/evaluate
 */

export type { ClipSource, Failure } from '../protocol/sessions.js';
export {
  evaluateCorpus,
  type CorpusEvaluation,
  type CorpusFigures,
  type CorpusOptions,
} from './corpus.js';
export {
  evaluateDiarization,
  scoreDiarization,
  type Annotations,
  type DiarizationEvaluation,
  type DiarizationFigures,
  type DiarizationOptions,
  type RecordingError,
  type ScoringOptions,
} from './diarization.js';
export type { DiarizationError, Regions } from './metrics/der.js';
export { measureDetection, type Detection } from './metrics/detection.js';
export {
  measureIdentification,
  type Accuracy,
  type IdentificationFigures,
  type TestClip,
} from './metrics/identification.js';
export { measureThresholds, type OperatingPoint, type Thresholds } from './metrics/thresholds.js';
export type { Provenance, RecognitionOptions } from './evaluation.js';
export { htmlReport } from './report/html.js';
export { summarize, type Evaluation, type Summary } from './report/tables.js';
export {
  evaluateTrials,
  formatKaldiScores,
  type ScoredTrial,
  type TrialEvaluation,
} from './trials.js';
export type { Verification } from './decisions.js';
