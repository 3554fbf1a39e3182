export { Cepstrum, type CepstrumSettings } from './cepstrum.js';
export { Deltas } from './deltas.js';
export { Fbank, fbank, KALDI_FBANK } from './fbank.js';
export { hopSeconds, type FrameSettings, type WindowName } from './framer.js';
export { melCenters, melFilters, MelSpectrogram, type MelScale, type MelSettings } from './mel.js';
export {
  HC_GMM_FEATURES,
  MARKOV_FEATURES,
  Mfcc,
  mfcc,
  SpeechMfcc,
  speechMfcc,
  type MfccSettings,
} from './mfcc.js';
export { takeEighthRoots } from './roots.js';
export { joinRows, joinSamples, runStage } from './rows.js';
export { Spectrogram } from './spectrogram.js';
export { SpeechDetector } from './speech-detector.js';
export { joinFrames, SpeechFlagger, type FlaggedFrames } from './speech-flagger.js';
