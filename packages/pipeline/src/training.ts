// The methods' inner parts, for the programs in tools/ that train their shipped models.
export { confidences } from './identification/decision.js';
export { speechOf, speechPieces } from './methods/frames.js';
export type { HcGmmModel } from './methods/hc-gmm/index.js';
export { logRatioOf, type Level, type Weights } from './methods/paper/calibration.js';
export type { PaperModel } from './methods/paper/method.js';
export type { PaperScores } from './methods/paper/tally.js';
export {
  encodeBackground,
  type Background,
  type Population,
  type View,
} from './methods/ubm/background.js';
export {
  BANDS,
  CENTERS_HZ,
  FRAME_SECONDS,
  SPECTRUM,
  type BandRange,
  type Bandwidth,
} from './methods/ubm/bands.js';
export {
  clipInputs,
  glimpseInputs,
  logRatio,
  type Calibration,
  type Trial,
} from './methods/ubm/calibration.js';
export { bandFeatures } from './methods/ubm/front-end.js';
export { Gallery } from './methods/ubm/gallery.js';
export type { VoiceModel } from './methods/ubm/voice-gate.js';
export { Voiceprinter, type Sample, type Statistics } from './methods/ubm/voiceprint.js';
