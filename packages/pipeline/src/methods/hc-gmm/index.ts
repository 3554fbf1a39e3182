import { trainHcGmm, type Criterion, type TraceStep } from '@whospoke/models';
import { checkChoice } from '../../core/checks.js';
import type { Method } from '../method.js';
import {
  mixtureMethod,
  type Frames,
  type MixtureSettings,
  type PaperModel,
} from '../paper/method.js';

export interface HcGmmSettings extends MixtureSettings {
  /** How each speaker's size is chosen: `bic`, the default, or the `paper`'s index. */
  readonly criterion?: Criterion;
}

export interface HcGmmModel extends PaperModel {
  /** The size that the criterion chose. */
  readonly clusters: number;
  /** Every size that it considered. */
  readonly trace: readonly TraceStep[];
}

/** One Gaussian mixture per speaker, sized by hierarchical clustering of their speech. */
export function hcGmmMethod({
  components = 32,
  covariance = 'diagonal',
  criterion = 'bic',
}: HcGmmSettings = {}): Promise<Method<Frames, HcGmmModel>> {
  checkChoice('The criterion', criterion, ['bic', 'paper']);
  const settings = { components, covariance, criterion };
  return mixtureMethod('hc-gmm', settings, (speech, options) => {
    const { gmm, trace } = trainHcGmm(speech, { ...options, criterion, maxClusters: components });
    return { gmm, clusters: gmm.weights.length, trace };
  });
}
