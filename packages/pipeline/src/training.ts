// Besides the method, this exports the parts that it takes to train a background model for it.
export { encodeBackground, type Background, type Population, type View } from './background.js';
export { BANDS, CENTERS_HZ, FRAME_SECONDS, SPECTRUM, type Bandwidth } from './bands.js';
export {
  clipInputs,
  glimpseInputs,
  logRatio,
  type Calibration,
  type Trial,
} from './calibration.js';
export { BandFeatures } from './front-end.js';
export { Gallery } from './gallery.js';
export { ubmMethod, type UbmSettings } from './method.js';
export type { VoiceModel } from './voice-gate.js';
export { Voiceprinter, type Sample, type Statistics } from './voiceprint.js';
