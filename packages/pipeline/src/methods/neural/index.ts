// A whole method around an embedder: the network's, or your own.
import { WORKING_RATE } from '@whospoke/dsp';
import { addTo, dot, normalize, quantize, scale, type Matrix } from '@whospoke/models';
import { checkRange } from '../../core/checks.js';
import { WhospokeError } from '../../core/errors.js';
import type { Networks } from '../../networks/networks.js';
import {
  CosineScorer,
  pairLlr,
  tNormalized,
  voiceprintsOf,
  type CosineScoring,
  type Voiceprint,
  type Voiceprints,
} from '../cosine-scorer.js';
import {
  INDEPENDENT_MODELS,
  type Band,
  type Embedding,
  type EmbeddingMethod,
  type Extractor,
  type Purpose,
} from '../method.js';
import { vadSegmenter } from '../speech.js';
import { bandOf, spareTreble } from '../ubm/bands.js';
import calibrations from './calibration.json' with { type: 'json' };
import { frontEnd, samplesOf } from './front-end.js';
import { telephoneCopy } from './telephone.js';

/** Turns speech into a vector. The greater the cosine of two, the more alike the voices. */
export interface Embedder {
  /** Must change whenever the vectors do: stored models are then rebuilt. */
  readonly id: string;
  /** From half a second to a few seconds of one person at 16 kHz, with the pauses cut out. */
  embed(samples: Float32Array): ArrayLike<number> | Promise<ArrayLike<number>>;
  /**
   * The usual cosines of a few seconds of speech with a stranger's, and with the same person's on
   * another day. Confidences are scaled to them. By default the shipped network's.
   */
  readonly cosines?: { readonly different: number; readonly same: number };
}

/** Unit vectors, each times its seconds of speech, added up. */
interface Sum {
  readonly vector: Float32Array;
  readonly seconds: number;
}

/** By the band that each segment was measured to have. `copies` are of the wide ones. */
export type EmbeddingStatistics = Readonly<Partial<Record<Band | 'copies', Sum>>>;

export interface EmbeddingModel extends Voiceprints {
  readonly statistics: EmbeddingStatistics;
}

/** Raise it when a change to what is embedded makes cached models wrong. */
const REVISION = 3;
const SEGMENT_SECONDS = 4;
/** The network copes with short pauses better than with cuts, and noise hides speech from the VAD. */
const MARGIN_SECONDS = 0.3;
/** Of wideband speech beside its telephone copy, whose line is never quite the test's. */
const ORIGINAL_WEIGHT = 0.4;
const LEAST_SAMPLES = WORKING_RATE / 2;
/** The root mean square of what is embedded. The network's features have a floor, so level counts. */
const LEVEL = 0.05;
/** What the calibration was fitted on. */
const NETWORK_COSINES = { different: 0.15, same: 0.7 };
/** Scores are in percent. */
const SCORE_SCALE = 100;

/** Speakers compared by the embedding network. */
export async function neuralMethod(networks: Networks | undefined): Promise<EmbeddingMethod> {
  const network = networks?.embedding;
  if (!network) {
    throw new WhospokeError(
      'models-unavailable',
      'The neural method needs the embedding network. Pass `networks`, or use `openRecognizer`.',
    );
  }
  // What is asked for in one turn of the event loop goes in one call, which can batch and use threads.
  let next: { clips: Float32Array[]; vectors: Promise<Float32Array[]> } | undefined;
  async function embedAll(clips: readonly Float32Array[]): Promise<Float32Array[]> {
    const loaded = await network!.load().finally(() => (next = undefined));
    return loaded.embed(clips);
  }
  return methodAround('neural', {
    id: network.id,
    async embed(samples) {
      const clips = next?.clips ?? [];
      const { vectors } = (next ??= { clips, vectors: embedAll(clips) });
      const place = clips.push(samples) - 1;
      return (await vectors)[place];
    },
  });
}

export async function methodAround(
  name: string,
  embedder: Embedder,
): Promise<EmbeddingMethod<EmbeddingStatistics, EmbeddingModel>> {
  if (typeof embedder?.id !== 'string' || typeof embedder.embed !== 'function') {
    const message = `The embedder "${name}" needs an \`id\` and an \`embed\` function.`;
    throw new WhospokeError('invalid-argument', message);
  }
  const scoring = scoringOf(embedder);
  return {
    name,
    key: `${name}/${REVISION}/${embedder.id}`,
    frontEnd,
    segmenter: vadSegmenter(frontEnd, SEGMENT_SECONDS, MARGIN_SECONDS),
    extractor: extractorOf(name, embedder),
    backEnd: {
      ...INDEPENDENT_MODELS,
      enroll,
      statisticsOf: (model) => model.statistics,
      scorer(models) {
        const cosines = new CosineScorer(models, scoring);
        return {
          score(statistics) {
            const { vector, band, ...side } = embed(statistics);
            const raw = cosines.compare(band, () => ({ parts: [vector], ...side }));
            const usual = SCORE_SCALE * NETWORK_COSINES.different;
            return {
              ...tNormalized(raw, usual),
              among: (places) => tNormalized(raw.among(places), usual),
            };
          },
        };
      },
    },
    space: { id: embedder.id, band, embed, embedModel, llr: pairLlr(scoring) },
  };
}

function scoringOf({ cosines = NETWORK_COSINES }: Embedder): CosineScoring {
  const { different, same } = cosines;
  checkRange("The embedder's cosine for different people", different, -1, 1);
  checkRange("The embedder's cosine for the same person", same, different + 0.001, 1);
  const stretch = (NETWORK_COSINES.same - NETWORK_COSINES.different) / (same - different);
  const center = different - NETWORK_COSINES.different / stretch;
  return { scale: SCORE_SCALE * stretch, center, calibrations };
}

function extractorOf(name: string, embedder: Embedder): Extractor<EmbeddingStatistics> {
  let size: number | undefined;
  async function sumOf(samples: Float32Array, seconds: number): Promise<Sum> {
    const vector = Float32Array.from((await embedder.embed(samples)) ?? []);
    if (!vector.length || vector.length !== (size ??= vector.length) || !vector.every(isFinite)) {
      const message = `The embedder "${name}" must give finite numbers, as many every time.`;
      throw new WhospokeError('invalid-model', message);
    }
    return { vector: scale(normalize(vector), seconds), seconds };
  }
  return {
    enoughSeconds: 20,
    async statistics(frames: Matrix, purpose: Purpose) {
      const speech = samplesOf(frames);
      const seconds = speech.length / WORKING_RATE;
      const samples = leveled(speech);
      if (bandOf(spareTreble(frames)) === 'narrow') {
        return { narrow: await sumOf(samples, seconds) };
      }
      if (purpose === 'test') return { wide: await sumOf(samples, seconds) };
      const both = [samples, leveled(telephoneCopy(samples))];
      const [wide, copies] = await Promise.all(both.map((each) => sumOf(each, seconds)));
      addTo(copies.vector, wide.vector, ORIGINAL_WEIGHT);
      return { wide, copies };
    },
    pool,
  };
}

/** At the standard level, and repeated if it is very short. */
function leveled(speech: Float32Array): Float32Array {
  const samples = new Float32Array(Math.max(speech.length, LEAST_SAMPLES));
  const gain = LEVEL / (Math.sqrt(dot(speech, speech) / speech.length) || 1);
  for (let i = 0; i < samples.length; i++) samples[i] = gain * speech[i % speech.length];
  return samples;
}

function total(sums: readonly (Sum | undefined)[]): Sum | undefined {
  const present = sums.filter((sum) => sum !== undefined);
  if (present.length === 0) return undefined;
  const vector = new Float32Array(present[0].vector.length);
  for (const sum of present) addTo(vector, sum.vector);
  return { vector, seconds: present.reduce((seconds, sum) => seconds + sum.seconds, 0) };
}

function pool(parts: readonly EmbeddingStatistics[]): EmbeddingStatistics {
  const [wide, narrow, copies] = (['wide', 'narrow', 'copies'] as const).map((kind) =>
    total(parts.map((part) => part[kind])),
  );
  return { wide, narrow, copies };
}

const band = ({ wide, narrow }: EmbeddingStatistics): Band =>
  (wide?.seconds ?? 0) > (narrow?.seconds ?? 0) ? 'wide' : 'narrow';

function embeddingOf(sums: readonly (Sum | undefined)[], band: Band): Embedding {
  const { vector, seconds } = total(sums)!;
  return { vector: normalize(vector), seconds, band, cohortMean: 0 };
}

const embed = (statistics: EmbeddingStatistics): Embedding =>
  embeddingOf([statistics.wide, statistics.narrow], band(statistics));

/** Wideband speech counts at the narrow band through its telephone copies. */
const embedAt = ({ wide, narrow, copies = wide }: EmbeddingStatistics, band: Band): Embedding =>
  embeddingOf(band === 'wide' ? [wide] : [narrow, copies], band);

const embedModel = (model: EmbeddingModel, band: Band): Embedding =>
  embedAt(model.statistics, model[band] ? band : 'narrow');

function enroll(recordings: readonly EmbeddingStatistics[]): EmbeddingModel {
  const statistics = pool(recordings);
  const voiceprint = (band: Band): Voiceprint => {
    const { vector, seconds, cohortMean } = embedAt(statistics, band);
    return { templates: [quantize(vector)], seconds, cohortMean };
  };
  return {
    ...voiceprintsOf(voiceprint('narrow'), statistics.wide && voiceprint('wide')),
    statistics,
  };
}
