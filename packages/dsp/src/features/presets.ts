import type { MfccSettings } from './mfcc.js';

/**
 * Section 4 of the hierarchical GMM paper. It gives no hop; its 600 frames for about 10 s of speech
 * suggest 15 ms.
 */
export const HC_GMM_FEATURES: MfccSettings = {
  frameMs: 30,
  hopMs: 15,
  window: 'hann',
  bands: 20,
  lowHz: 0,
  highHz: 8000,
  coefficients: 20,
  deltas: false,
};

/**
 * The Markov chain paper's 1024 samples every 11.6 ms, which is half overlap at 44.1 kHz. It names
 * no window, filters or number of coefficients, so those are the other paper's.
 */
export const MARKOV_FEATURES: MfccSettings = { ...HC_GMM_FEATURES, frameMs: 23.2, hopMs: 11.6 };
