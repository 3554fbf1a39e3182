import { llrOf } from '../calibration.js';
import {
  CosineScorer,
  pairLlr,
  voiceprintsOf,
  type CosineScoring,
  type Voiceprint,
  type Voiceprints,
} from '../cosine-scorer.js';
import {
  INDEPENDENT_MODELS,
  type Band,
  type EmbeddingMethod,
  type FrameScorer,
  type FrontEnd,
  type Scores,
} from '../method.js';
import { vadSegmenter } from '../speech.js';
import { decodeBackground, shippedBackground } from './background.js';
import { FRAME_SECONDS, bandOf, spareTreble } from './bands.js';
import { cepstraOf, frontEnd as openFrontEnd } from './front-end.js';
import { UbmExtractor, nonSpeechPenalty, usableBand, type UbmStatistics } from './statistics.js';
import { SupervectorExtractor, type Supervector } from './supervector.js';

export interface UbmSettings {
  /** The bytes of a background model of your own, in place of the shipped one. */
  readonly background?: Uint8Array;
}

/** Puts scores in a range that reads well: strangers near −10, and the right person above 0. */
export const SCORE_SCALE = { scale: 100, center: 0 };
const SEGMENT_SECONDS = 4;

/** Speakers adapted from a universal background model. */
export async function ubmMethod(
  settings: UbmSettings = {},
): Promise<EmbeddingMethod<UbmStatistics, Voiceprints>> {
  const background = decodeBackground(settings.background ?? (await shippedBackground()));
  const { id, populations, calibrations } = background;
  const frontEnd: FrontEnd = {
    frameSeconds: FRAME_SECONDS,
    open: openFrontEnd,
    cepstra: cepstraOf,
  };
  const prepared: Partial<Record<Band, SupervectorExtractor>> = {};
  const at = (band: Band): SupervectorExtractor =>
    (prepared[band] ??= new SupervectorExtractor(populations[band]));
  const extractor = new UbmExtractor(at);
  const { wide, narrow } = calibrations;
  const scoring: CosineScoring = {
    ...SCORE_SCALE,
    // A wideband test has a narrow supervector too, so no trial is really across bands.
    calibrations: { wide: wide.clip, narrow: narrow.clip, cross: narrow.clip },
  };

  const supervectorOf = (band: Band, speech: readonly UbmStatistics[]): Supervector => {
    const parts = speech.flatMap((each) => each.parts);
    return at(band).supervector(extractor.at(band, parts));
  };
  const voiceprintOf = (band: Band, recordings: readonly UbmStatistics[]): Voiceprint =>
    at(band).voiceprint(supervectorOf(band, recordings));

  function enroll(recordings: readonly UbmStatistics[]): Voiceprints {
    const wideband = recordings.filter((each) => usableBand(each) === 'wide');
    const wide = wideband.length > 0 ? voiceprintOf('wide', wideband) : undefined;
    return voiceprintsOf(voiceprintOf('narrow', recordings), wide);
  }

  function scorer(models: readonly Voiceprints[]): FrameScorer<UbmStatistics> {
    const cosines = new CosineScorer(models, scoring);
    return {
      score(test) {
        const raw = cosines.compare(usableBand(test), (band) => supervectorOf(band, [test]));
        const penalty = nonSpeechPenalty(test);
        const penalized = ({ scores, llrs }: Scores): Scores => ({
          scores,
          llrs: llrs.map((llr) => llr - penalty),
        });
        return { ...penalized(raw), among: (places) => penalized(raw.among(places)) };
      },
      frameLogLikelihoods(frames) {
        const totals = new Float32Array(models.length);
        for (const { band, set, places } of cosines.groupsFor(bandOf(spareTreble(frames)))) {
          set.cosines(at(band).windowParts(frames)).forEach((cosine, i) => {
            totals[places[i]] = frames.rows * llrOf(calibrations[band].glimpse, [cosine]);
          });
        }
        return totals;
      },
    };
  }

  return {
    name: 'ubm',
    key: `ubm/2/${id}`,
    frontEnd,
    segmenter: vadSegmenter(frontEnd, SEGMENT_SECONDS),
    extractor,
    backEnd: { ...INDEPENDENT_MODELS, enroll, statisticsOf: () => undefined, scorer },
    // The two bands' supervectors have nothing in common, and all speech has the narrow one.
    space: {
      id: `ubm-${id}`,
      band: usableBand,
      embed(speech, band = 'narrow') {
        const supervector = supervectorOf(band, [speech]);
        const { seconds, cohortMean } = supervector;
        return { vector: at(band).embedding(supervector), seconds, band, cohortMean };
      },
      embedModel({ narrow: print }) {
        const { seconds, cohortMean } = print;
        return {
          vector: at('narrow').embeddingOfPrint(print),
          seconds,
          band: 'narrow',
          cohortMean,
        };
      },
      llr: pairLlr(scoring),
    },
  };
}
