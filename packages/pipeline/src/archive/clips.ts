// Comparing and embedding, which need no store.
import { AudioError, type AudioSource, type ReadOptions } from '@whospoke/dsp';
import { normalize } from '@whospoke/models';
import { WhospokeError } from '../core/errors.js';
import { MIN_SPEECH_SECONDS, confidences } from '../identification/decision.js';
import type { Embedding, EmbeddingMethod, Samples } from '../methods/method.js';
import { statisticsOf, type SpeechStatistics } from '../methods/speech.js';
import type { Diarize } from './analysis.js';
import type { AnalysisOptions } from './conversation.js';

export interface ClipComparison {
  readonly status: 'same' | 'different' | 'too-short' | 'no-speech';
  /** The probability that they are one person. */
  readonly confidence: number;
  /** Of each clip. */
  readonly speechSeconds: readonly [number, number];
  readonly method: string;
}

export interface ClipEmbedding {
  /** Vectors are comparable, by their dot product, only within one model. */
  readonly model: string;
  readonly method: string;
  readonly speechSeconds: number;
  /** Of length 1. */
  readonly vector: Float32Array;
}

export interface VoiceEmbedding extends ClipEmbedding {
  /** As `diarize` calls it. */
  readonly speaker: string | null;
  readonly turns: readonly { readonly start: number; readonly end: number }[];
}

const hundredths = (seconds: number = 0): number => Math.round(seconds * 100) / 100;

/** The longer clip is enrolled and the other verified against it, so their order does not matter. */
export async function compareClips(
  method: EmbeddingMethod,
  clips: readonly [Samples, Samples],
  minConfidence: number,
): Promise<ClipComparison> {
  const speechOf = (clip: 0 | 1): Promise<SpeechStatistics | undefined> =>
    statisticsOf(method, clips[clip], 'enrollment').catch((error: unknown) => {
      throw error instanceof AudioError ? Object.assign(error, { clip }) : error;
    });
  const [first, second] = [await speechOf(0), await speechOf(1)];
  const speechSeconds = [hundredths(first?.seconds), hundredths(second?.seconds)] as const;
  const facts = { speechSeconds, method: method.name };
  if (!first || !second) return { status: 'no-speech', confidence: 0, ...facts };

  const [test, enrolled] = first.seconds < second.seconds ? [first, second] : [second, first];
  const { backEnd } = method;
  const scorer = backEnd.scorer([backEnd.enroll([enrolled.statistics], undefined)], undefined);
  const confidence = Number(confidences(scorer.score(test.statistics).llrs)[0].toPrecision(7));
  if (test.seconds < MIN_SPEECH_SECONDS) return { status: 'too-short', confidence, ...facts };
  return { status: confidence >= minConfidence ? 'same' : 'different', confidence, ...facts };
}

export async function embedClip(method: EmbeddingMethod, clip: Samples): Promise<ClipEmbedding> {
  const speech = await statisticsOf(method, clip, 'test');
  if (!speech) throw new WhospokeError('too-little-speech', 'There is no speech to embed.');
  return described(method, { ...method.space.embed(speech.statistics), seconds: speech.seconds });
}

export async function embedVoices(
  source: AudioSource,
  { method, diarize }: { method: EmbeddingMethod; diarize: Diarize },
  options: AnalysisOptions & ReadOptions,
): Promise<VoiceEmbedding[]> {
  const { timeline, voices } = await diarize(source, options);
  return voices.flatMap(({ voice, embedding }) => {
    const own = timeline.turns.filter((turn) => turn.voice === voice);
    const spans = own.map(({ start, end }) => ({ start, end }));
    return embedding
      ? { speaker: own[0].speaker, turns: spans, ...described(method, embedding) }
      : [];
  });
}

function described(
  { name, space }: EmbeddingMethod,
  { vector, seconds }: Embedding,
): ClipEmbedding {
  return {
    model: space.id,
    method: name,
    speechSeconds: hundredths(seconds),
    vector: normalize(vector),
  };
}
