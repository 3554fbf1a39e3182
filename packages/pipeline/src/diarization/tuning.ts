// What the engine must know of an embedder. The figures are tuned on tools/src/make-talks.
import type { Band, EmbeddingMethod } from '../methods/method.js';

export interface Tuning {
  /** The speech that gets one embedding and one label. */
  readonly chunkSeconds: number;
  /** Where the VAD flags less than this share of a chunk, its flags are ignored and all is embedded. */
  readonly leastFlagged: number;
  /** An embedding of this much speech is half voice and half chance. */
  readonly halfSeconds: number;
  /** Nats per unit of affinity, for a wholly reliable embedding. */
  readonly scale: number;
  /** Two clusters with plenty of speech are one voice above this relative affinity, by band. */
  readonly threshold: Readonly<Record<Band, number>>;
  /** How much lower that is for each unit of doubt about the two, and at most. */
  readonly slack: { readonly rate: number; readonly most: number };
  /** How much affinity counts between different channels, which seldom hold one person. */
  readonly otherChannelShare: number;
  /** What a chunk's own sound counts as in its voice. A voice of one chunk survives by it. */
  readonly ownAffinity: number;
  /** Seconds of no affinity that every voice is taken to have, so that chance holds no small one. */
  readonly priorSeconds: number;
  /** Where a chunk says too little to be clustered, runs of this length are clustered first. */
  readonly seedSeconds?: number;
  /** Whether clustering asks who is enrolled, because alone it takes similar people for one. */
  readonly heedsNames: boolean;
  readonly live: {
    /** The time between decisions. */
    readonly stepSeconds: number;
    /** The past that is embedded with a step, where one alone says too little. */
    readonly contextSeconds: number;
    /** Speech with less relative affinity than this to a voice is likelier a new voice's. */
    readonly threshold: Readonly<Record<Band, number>>;
    /** The cost of a new voice, in nats. */
    readonly newVoicePenalty: number;
  };
}

const NETWORK: Tuning = {
  chunkSeconds: 1.4,
  leastFlagged: 0.7,
  halfSeconds: 1.2,
  scale: 50,
  // A telephone line makes all voices more alike.
  threshold: { wide: 0.75, narrow: 0.82 },
  slack: { rate: 0.14, most: Infinity },
  otherChannelShare: 0.8,
  ownAffinity: 0.5,
  priorSeconds: 0,
  heedsNames: false,
  live: {
    stepSeconds: 0.5,
    contextSeconds: 0.5,
    threshold: { wide: 0.55, narrow: 0.66 },
    newVoicePenalty: 1,
  },
};

/** The supervectors of short chunks add up to about that of the whole, so chunks can be short. */
const SUPERVECTOR: Tuning = {
  chunkSeconds: 0.3,
  leastFlagged: 0.3,
  halfSeconds: 7.5,
  scale: 90,
  threshold: { wide: 0.57, narrow: 0.57 },
  slack: { rate: 0.045, most: 0.2 },
  otherChannelShare: 0.6,
  ownAffinity: 0.3,
  priorSeconds: 1.5,
  seedSeconds: 1.2,
  heedsNames: true,
  live: {
    stepSeconds: 0.3,
    contextSeconds: 0,
    threshold: { wide: 0.65, narrow: 0.65 },
    newVoicePenalty: 2,
  },
};

/** An embedder of your own is taken to behave as the network does. */
export const tuningOf = ({ name }: EmbeddingMethod): Tuning =>
  name === 'ubm' ? SUPERVECTOR : NETWORK;

/** The cost in nats of a change of voice that the segmentation has not seen. */
export const switchPenalty = (followsPause: boolean): number => (followsPause ? 1.5 : 4);

/** The cost in nats of each second in which one voice would be two simultaneous speakers. */
export const OVERLAP_PENALTY = 4;

/** The cost in nats of one person on two channels, which as a rule hold a party each. */
export const OTHER_CHANNEL_PENALTY = 7;

/** What a frame scorer's log-likelihoods count as, since neighbouring frames say much the same. */
export const FRAME_SCALE = 0.7;
