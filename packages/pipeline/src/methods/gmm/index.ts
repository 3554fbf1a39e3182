import { trainGmm } from '@whospoke/models';
import type { Method } from '../method.js';
import {
  mixtureMethod,
  type Frames,
  type MixtureSettings,
  type PaperModel,
} from '../paper/method.js';

/** One Gaussian mixture of a fixed size per speaker. */
export function gmmMethod({
  components = 16,
  covariance = 'diagonal',
}: MixtureSettings = {}): Promise<Method<Frames, PaperModel>> {
  return mixtureMethod('gmm', { components, covariance }, (speech, options) => ({
    gmm: trainGmm(speech, { ...options, components }).gmm,
  }));
}
