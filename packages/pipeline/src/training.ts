/**
 * The methods' inner parts, for the trainers in tools/. They change with any release.
 *
 * @module @whospoke/pipeline/training
 */

export { confidences } from './identification/decision.js';
export {
  cohortsOf,
  cosineInputs,
  llrOf,
  type Calibration,
  type Side,
} from './methods/calibration.js';
export {
  EnrollmentSet,
  conditionOf,
  normalizedScore,
  type Condition,
} from './methods/cosine-scorer.js';
export { enrollmentStatistics, speechOf, statisticsOf } from './methods/speech.js';
export type { HcGmmModel } from './methods/hc-gmm/index.js';
export { paperLlr, type Level, paperInputs } from './methods/paper/calibration.js';
export type { Frames, PaperModel } from './methods/paper/method.js';
export { QualityAccumulator, type QualityMeasures } from './methods/paper/quality.js';
export {
  encodeBackground,
  type Background,
  type Calibrations,
  type Population,
  type View,
} from './methods/ubm/background.js';
export { BANDS, CENTERS_HZ, FRAME_SECONDS, SPECTRUM, type BandRange } from './methods/ubm/bands.js';
export { bandFeatures } from './methods/ubm/front-end.js';
export { SCORE_SCALE } from './methods/ubm/index.js';
export { SupervectorExtractor, type Supervector } from './methods/ubm/supervector.js';
export {
  FRAMES_PER_STEP,
  POOLING_RATES,
  VadNetwork,
  vadInputs,
  type VadActivations,
  type VadWeights,
} from './methods/ubm/vad.js';
export { butterworth, resampled } from './methods/neural/telephone.js';
