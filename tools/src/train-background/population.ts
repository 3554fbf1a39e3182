import {
  Adapter,
  quantize,
  sliceRows,
  stackRows,
  subsample,
  trainCompensation,
  trainUniversalModel,
  type Matrix,
  type QuantizedVector,
  type Random,
  type UniversalModel,
} from '@whospoke/models';
import type { Band } from '@whospoke/pipeline';
import {
  BANDS,
  SupervectorExtractor,
  type Population,
  type View,
} from '@whospoke/pipeline/training';
import type { ChannelKind } from '../channels/band-powers.js';
import { framesIn, piecesOf, speechOfPowers, type Speaker } from './corpus.js';
import { DESIGNS, cepstralBasis } from './design.js';

/** What one background speaker sounds like at one band. */
export interface Voice {
  /** Speech from many short pieces, each through every kind of channel, in order of time. */
  readonly copies: readonly Matrix[];
  /** The start of the longest recording, through each of the cohort's channels. */
  readonly sessions: readonly Matrix[];
}

const SECONDS_PER_RECORDING = 45;
const SESSION_SECONDS = 20;
/** Pieces from the whole corpus. They take about half a megabyte each. */
const MOST_PIECES = 6000;
const LEAST_SPEECH_SECONDS = 0.5;
const MIXTURE_FRAMES = 160_000;

export function hearVoices(speakers: readonly Speaker[], band: Band, random: Random): Voice[] {
  const pieces = speakers.map((recordings) =>
    recordings.flatMap((powers) => piecesOf(sliceRows(powers, 0, framesIn(SECONDS_PER_RECORDING)))),
  );
  const keptShare = MOST_PIECES / pieces.flat().length;
  const { channels, cohortChannels } = DESIGNS[band];
  const through = (kinds: readonly ChannelKind[], powers: Matrix): Matrix[] =>
    kinds
      .map((kind) => speechOfPowers(kind(random)(powers)))
      .filter(({ rows }) => rows >= framesIn(LEAST_SPEECH_SECONDS));
  return speakers.map(([longest], speaker) => ({
    copies: pieces[speaker]
      .filter((_piece, i) => i < 2 || random.uniform() < keptShare)
      .flatMap((piece) => through(channels, piece)),
    sessions: through(cohortChannels, sliceRows(longest, 0, framesIn(SESSION_SECONDS))),
  }));
}

/** Frames from all copies, evenly. */
function sampleFrames(copies: readonly Matrix[], count: number, random: Random): Matrix {
  const perCopy = Math.ceil(count / copies.length);
  return stackRows(copies.map((copy) => subsample(copy, perCopy, random)));
}

/** Fits a universal model per view, and returns a trainer of populations on any of the voices. */
export async function populationTrainer(
  voices: readonly Voice[],
  band: Band,
  random: Random,
): Promise<(isIncluded: (speaker: number) => boolean) => Promise<Population>> {
  const seed = random.below(2 ** 31);
  const frames = sampleFrames(
    voices.flatMap(({ copies }) => copies),
    MIXTURE_FRAMES,
    random,
  );
  const designs = DESIGNS[band].views;
  const adapted: { universal: UniversalModel; supervectors: Float32Array[][] }[] = [];
  for (const design of designs) {
    const basis = cepstralBasis(BANDS[band], design);
    const universal = await trainUniversalModel(frames, { ...design, basis, seed });
    const adapter = new Adapter(universal);
    const supervectors = voices.map(({ copies }) =>
      copies.map((copy) => adapter.supervector(adapter.statistics(copy))),
    );
    adapted.push({ universal, supervectors });
  }

  return async (isIncluded) => {
    const included = <Item>(perSpeaker: readonly Item[]): Item[] =>
      perSpeaker.filter(
        (_item, speaker) => isIncluded(speaker) && voices[speaker].copies.length > 0,
      );
    const views: View[] = [];
    for (const [view, { universal, supervectors }] of adapted.entries()) {
      const { directions, share } = designs[view];
      const options = { directions, blockSize: universal.gmm.means.columns, seed };
      const compensation = await trainCompensation(included(supervectors), options);
      views.push({ universal, compensation, share });
    }
    return { views, cohort: cohortOf(included(voices), views) };
  };
}

function cohortOf(voices: readonly Voice[], views: readonly View[]): QuantizedVector[] {
  const extractor = new SupervectorExtractor({ views, cohort: [] });
  return voices
    .flatMap(({ sessions }) => sessions)
    .map((speech) =>
      quantize(extractor.summary(extractor.supervector(extractor.statistics(speech)).probes)),
    );
}
