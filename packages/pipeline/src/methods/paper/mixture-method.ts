import { HC_GMM_FEATURES, hopSeconds } from '@whospoke/dsp';
import {
  loadFullCovariance,
  Mixture,
  MixtureSet,
  stackRows,
  type EmOptions,
  type Gmm,
  type Matrix,
} from '@whospoke/models';
import type { Method } from '../method.js';
import { BACKGROUND } from './background.js';
import { listen, speechIn } from './features.js';
import { paperScorer, type Comparison } from './scorer.js';

export interface MixtureSettings {
  /** `diagonal` by default. */
  readonly covariance?: Gmm['covariance'];
  /** For `gmm`, the Gaussians per speaker: 16 by default. For `hc-gmm`, the most: 32 by default. */
  readonly components?: number;
}

const LEAST_FRAME_RATIO = -3;

/** A method that gives each speaker a Gaussian mixture over the first paper's features. */
export async function mixtureMethod<Model extends { readonly gmm: Gmm }>(
  name: string,
  settings: Required<MixtureSettings>,
  fit: (speech: Matrix, options: EmOptions<Gmm>) => Model,
): Promise<Method<Model>> {
  const covariance = settings.covariance === 'full' ? await loadFullCovariance() : undefined;
  const frameSeconds = hopSeconds(HC_GMM_FEATURES);
  return {
    name,
    key: JSON.stringify([name, 0, settings]),
    frameSeconds,
    listen: () => listen(HC_GMM_FEATURES),
    train: (recordings) =>
      fit(stackRows(recordings.map((samples) => speechIn(samples, HC_GMM_FEATURES))), {
        covariance,
        varianceFloor: 0.3,
      }),
    scorer(models) {
      const comparison = compareWith(models.map(({ gmm }) => gmm));
      return paperScorer(models.length, frameSeconds, () => comparison);
    },
  };
}

function compareWith(gmms: readonly Gmm[]): Comparison {
  const speakers = new MixtureSet(gmms);
  const background = new Mixture(BACKGROUND);
  return (speech) => {
    const general = background.logLikelihoods(speech);
    const { data } = speakers.logLikelihoods(speech);
    const totals = new Float32Array(gmms.length);
    for (let frame = 0, at = 0; frame < speech.rows; frame++) {
      for (let speaker = 0; speaker < totals.length; speaker++) {
        totals[speaker] += Math.max(data[at++] - general[frame], LEAST_FRAME_RATIO);
      }
    }
    return totals;
  };
}
