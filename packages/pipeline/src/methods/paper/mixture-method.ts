import { HC_GMM_FEATURES, type MfccSettings } from '@whospoke/dsp';
import {
  loadFullCovariance,
  MixtureSet,
  type EmOptions,
  type Gmm,
  type Matrix,
} from '@whospoke/models';
import { checkChoice, checkWhole } from '../../core/checks.js';
import type { Method } from '../method.js';
import { backgroundMixture } from './background.js';
import { paperMethod, type PaperModel } from './method.js';
import type { Comparer } from './tally.js';

export interface MixtureSettings {
  /** `diagonal` by default. */
  readonly covariance?: Gmm['covariance'];
  /** For `gmm`, the Gaussians per speaker: 16 by default. For `hc-gmm`, the most: 32 by default. */
  readonly components?: number;
}

const MAX_COMPONENTS = 256;
/**
 * As shares of the speaker's overall variance. Wide Gaussians carry over better to another day.
 * A full covariance is floored along its own axes, some of which are narrow in any voice.
 */
const VARIANCE_FLOORS = { diagonal: 0.3, full: 0.1 };
/**
 * The most that one frame may count against a speaker, in nats. Without it, a few sounds that the
 * enrolment happened to lack outweigh the rest of a clip.
 */
const LEAST_FRAME_RATIO = -3;

/** A method that gives each speaker a Gaussian mixture. */
export async function mixtureMethod<Fitted extends { readonly gmm: Gmm }, Shared = unknown>(
  name: string,
  settings: Required<MixtureSettings>,
  fit: (speech: Matrix, options: EmOptions<Gmm>, shared: Shared) => Fitted,
  features: MfccSettings = HC_GMM_FEATURES,
): Promise<Method<Fitted & PaperModel, Shared>> {
  checkWhole('The number of components', settings.components, 1, MAX_COMPONENTS);
  checkChoice('The covariance', settings.covariance, Object.keys(VARIANCE_FLOORS));
  const options = {
    covariance: settings.covariance === 'full' ? await loadFullCovariance() : undefined,
    varianceFloor: VARIANCE_FLOORS[settings.covariance],
  };
  return paperMethod({
    name,
    settings,
    features,
    fit: (speech, shared) => fit(speech, options, shared),
    prepare: (models) => compareWith(models.map(({ gmm }) => gmm)),
  });
}

function compareWith(gmms: readonly Gmm[]): Comparer {
  const speakers = new MixtureSet(gmms);
  return (speech) => {
    const general = backgroundMixture.logLikelihoods(speech);
    const { data } = speakers.logLikelihoods(speech);
    const totals = new Float64Array(gmms.length);
    for (let frame = 0, at = 0; frame < speech.rows; frame++) {
      for (let speaker = 0; speaker < totals.length; speaker++) {
        totals[speaker] += Math.max(data[at++] - general[frame], LEAST_FRAME_RATIO);
      }
    }
    return totals;
  };
}
