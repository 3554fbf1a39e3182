import { trainGmm, type Gmm } from '@whospoke/models';
import type { Method } from '../method.js';
import type { PaperModel } from '../paper/method.js';
import { mixtureMethod, type MixtureSettings } from '../paper/mixture-method.js';

export type GmmSettings = MixtureSettings;

export interface GmmModel extends PaperModel {
  readonly gmm: Gmm;
}

/** One Gaussian mixture of a fixed size per speaker. */
export function gmmMethod({ components = 16, covariance = 'diagonal' }: GmmSettings = {}): Promise<
  Method<GmmModel>
> {
  return mixtureMethod('gmm', { components, covariance }, (speech, options) => ({
    gmm: trainGmm(speech, { ...options, components }).gmm,
  }));
}
