/**
 * Gaussian mixtures, MAP adaptation, NAP, codebooks, clustering and Viterbi decoding.
 *
 * @module @whospoke/models
 */

export { Compensator, type Compensation, type Probe } from './adaptation/nap.js';
export { trainCompensation, type CompensationOptions } from './adaptation/train-nap.js';
export { trainUniversalModel, type UniversalOptions } from './adaptation/train-universal.js';
export { Adapter, type UniversalModel } from './adaptation/universal.js';
export {
  agglomerate,
  averageLinkage,
  renumber,
  wardLinkage,
  type AgglomerativeOptions,
  type Cluster,
  type Linkage,
} from './agglomerative.js';
export { Quantizer, trainCodebook, type CodebookOptions } from './codebook.js';
export { loadFullCovariance, type CovarianceForm } from './gmm/covariance.js';
export type { EmOptions, GmmFit } from './gmm/em.js';
export type { DiagonalGmm, FullGmm, Gmm } from './gmm/gmm.js';
export {
  trainHcGmm,
  type Criterion,
  type HcGmmFit,
  type HcGmmOptions,
  type TraceStep,
} from './gmm/hierarchical.js';
export {
  mergeStatistics,
  Mixture,
  MixtureSet,
  type GmmStatistics,
  type StatisticsOptions,
} from './gmm/mixture.js';
export { refineGmm, trainGmm, type GmmOptions } from './gmm/train.js';
export { kernelMemoryBytes } from './kernel/memory.js';
export { multiply, PreparedMatrix, type ProductOptions } from './kernel/product.js';
export { quantize, QuantizedRows, type QuantizedVector } from './kernel/quantized.js';
export {
  chainLogLikelihood,
  trainMarkovChain,
  type MarkovChain,
  type MarkovChainOptions,
} from './markov-chain.js';
export {
  columnMoments,
  rowOf,
  selectRows,
  sliceRows,
  stackRows,
  transpose,
  zeros,
  type Matrix,
  type Moments,
} from './matrix.js';
export { Random, subsample } from './random.js';
export { addTo, argmax, dot, normalize, scale } from './vectors.js';
export { viterbi } from './viterbi.js';
