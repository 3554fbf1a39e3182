// What the papers' three methods share: MFCCs, a mixture per speaker, and a rule for strangers.
import {
  HC_GMM_FEATURES,
  SpeechMfcc,
  hopSeconds,
  type FlaggedFrames,
  type MfccSettings,
} from '@whospoke/dsp';
import {
  MixtureSet,
  loadFullCovariance,
  sliceRows,
  stackRows,
  zeros,
  type EmOptions,
  type Gmm,
  type Matrix,
} from '@whospoke/models';
import { checkChoice, checkWhole } from '../../core/checks.js';
import {
  INDEPENDENT_MODELS,
  scoresAt,
  type Extractor,
  type FrameScorer,
  type FrontEnd,
  type Method,
} from '../method.js';
import { vadSegmenter } from '../speech.js';
import { paperLlr, neutralScore, type Profile } from './calibration.js';
import calibration from './calibration.json' with { type: 'json' };
import { BACKGROUND_ID, QualityAccumulator, backgroundMixture } from './quality.js';

/** Raise it when a change to the features or the training makes cached models wrong. */
const REVISION = 5;
const MAX_COMPONENTS = 256;
const SEGMENT_SECONDS = 4;
/** Over half an hour, which is the most that a store keeps of one speaker. */
const MOST_FRAMES = 250_000;
/** Frames scored at a time, which bounds the memory that many candidates take. */
const BATCH_FRAMES = 1000;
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

export interface MixtureSettings {
  /** `diagonal` by default. */
  readonly covariance?: Gmm['covariance'];
  /** For `gmm`, the Gaussians per speaker: 16 by default. For `hc-gmm`, the most: 32 by default. */
  readonly components?: number;
}

export interface PaperModel {
  readonly gmm: Gmm;
  readonly profile: Profile;
}

/** A frame scorer needs the frames themselves, so they are its statistics. */
export type Frames = readonly Matrix[];

const frameKeeper: Extractor<Frames> = {
  enoughSeconds: 120,
  statistics: (frames) => [frames],
  pool(parts) {
    let rows = 0;
    return parts.flat().filter((frames) => (rows += frames.rows) <= MOST_FRAMES);
  },
};

/** A method that gives each speaker a Gaussian mixture, by `fit`. */
export async function mixtureMethod<Fitted extends { readonly gmm: Gmm }, Shared = unknown>(
  name: string,
  settings: Required<MixtureSettings>,
  fit: (speech: Matrix, options: EmOptions<Gmm>, shared: Shared) => Fitted,
  features: MfccSettings = HC_GMM_FEATURES,
): Promise<Method<Frames, Fitted & PaperModel>> {
  checkWhole('The number of components', settings.components, 1, MAX_COMPONENTS);
  checkChoice('The covariance', settings.covariance, Object.keys(VARIANCE_FLOORS));
  const options = {
    covariance: settings.covariance === 'full' ? await loadFullCovariance() : undefined,
    varianceFloor: VARIANCE_FLOORS[settings.covariance],
  };
  const frontEnd = mfccFrontEnd(features);
  const { frameSeconds } = frontEnd;

  function enroll(recordings: readonly Frames[], shared: Shared): Fitted & PaperModel {
    const speech = stackRows(recordings.flat());
    const fitted = fit(speech, options, shared);
    const quality = new QualityAccumulator();
    quality.add(speech);
    const profile = {
      ownScore: frameRatios(new MixtureSet([fitted.gmm]), 1, speech)[0] / speech.rows,
      logSeconds: Math.log(speech.rows * frameSeconds),
      mismatch: quality.mismatch(),
      measures: quality.measures(),
    };
    return { ...fitted, profile };
  }

  return {
    name,
    key: JSON.stringify([name, REVISION, BACKGROUND_ID, settings]),
    frontEnd,
    segmenter: vadSegmenter(frontEnd, SEGMENT_SECONDS),
    extractor: frameKeeper,
    backEnd: {
      ...INDEPENDENT_MODELS,
      enroll,
      statisticsOf: () => undefined,
      scorer: (models) => mixtureScorer(models, frameSeconds),
    },
  };
}

/** A paper's MFCCs, less c0: it holds only loudness, which depends on the microphone's gain. */
function mfccFrontEnd(settings: MfccSettings): FrontEnd {
  return {
    frameSeconds: hopSeconds(settings),
    open() {
      const stage = new SpeechMfcc(settings);
      return {
        push: (samples) => withoutLoudness(stage.push(samples)),
        finish: () => withoutLoudness(stage.finish()),
      };
    },
    cepstra: (frames) => frames,
  };
}

function withoutLoudness({
  features: { rows, columns, data },
  isSpeech,
}: FlaggedFrames): FlaggedFrames {
  const features = zeros(rows, columns - 1);
  for (let start = 0, to = 0; start < data.length; start += columns) {
    for (let from = start + 1; from < start + columns; from++) features.data[to++] = data[from];
  }
  return { features, isSpeech };
}

/** A score is the mean log-likelihood ratio of a frame, against speech in general. */
export function mixtureScorer(
  models: readonly PaperModel[],
  frameSeconds: number,
): FrameScorer<Frames> {
  const mixtures = new MixtureSet(models.map(({ gmm }) => gmm));
  // One offset for all, so that frames rank the candidates as their scores do.
  const neutral =
    models.reduce((sum, { profile }) => sum + neutralScore(profile, calibration), 0) /
    models.length;
  return {
    score(frames) {
      const speech = stackRows(frames);
      const quality = new QualityAccumulator();
      quality.add(speech);
      const clip = { seconds: speech.rows * frameSeconds, measures: quality.measures() };
      const totals = new Float32Array(frameRatios(mixtures, models.length, speech));
      const scores = totals.map((total) => total / speech.rows);
      const llrs = scores.map((score, i) => paperLlr(score, clip, models[i].profile, calibration));
      return { scores, llrs, among: (places) => scoresAt({ scores, llrs }, places) };
    },
    frameLogLikelihoods: (frames) =>
      new Float32Array(frameRatios(mixtures, models.length, frames)).map(
        (total) => total - frames.rows * neutral,
      ),
  };
}

/** Per mixture, the summed log-likelihood ratios of the frames against the background. */
function frameRatios(mixtures: MixtureSet, count: number, speech: Matrix): Float64Array {
  const totals = new Float64Array(count);
  for (let first = 0; first < speech.rows; first += BATCH_FRAMES) {
    const batch = sliceRows(speech, first, first + BATCH_FRAMES);
    const general = backgroundMixture.logLikelihoods(batch);
    const { data } = mixtures.logLikelihoods(batch);
    for (let frame = 0, at = 0; frame < batch.rows; frame++) {
      for (let speaker = 0; speaker < count; speaker++) {
        totals[speaker] += Math.max(data[at++] - general[frame], LEAST_FRAME_RATIO);
      }
    }
  }
  return totals;
}
