import type { Band, EmbeddingMethod } from '../methods/method.js';

export interface Tuning {
  chunkSeconds: number;
  halfSeconds: number;
  threshold: number;
  slack: number;
  scale: number;
  link: number;
  seedSeconds: number;
  own: number;
  cohesion: number;
  shrink: number;
  narrow: number;
  tick: number;
  context: number;
  novelty: number;
  liveThreshold: number;
  young: number;
  mergeSeconds: number;
}
export const NETWORK: Tuning = {
  chunkSeconds: 1.4,
  halfSeconds: 1.2,
  threshold: 0.75,
  slack: 0.14,
  scale: 50,
  link: 0.1,
  seedSeconds: 0,
  own: 0.5,
  narrow: 0.07,
  tick: 0.5,
  context: 0.5,
  novelty: 0.5,
  liveThreshold: 0.57,
  young: 0.5,
  mergeSeconds: 1.5,
  cohesion: 1,
  shrink: 0,
};
export const SUPERVECTOR: Tuning = {
  chunkSeconds: 0.3,
  halfSeconds: 7.5,
  threshold: 0.57,
  slack: 0.045,
  scale: 65,
  link: 0.1,
  seedSeconds: 1.2,
  own: 0.3,
  narrow: 0,
  tick: 0.2,
  context: 0,
  novelty: 2,
  liveThreshold: 0.55,
  young: 0.25,
  mergeSeconds: 5,
  cohesion: 1,
  shrink: 0.7,
};
export function tuningOf({ name }: EmbeddingMethod, band: Band = 'wide'): Tuning {
  const tuning = name === 'ubm' ? SUPERVECTOR : NETWORK;
  return band === 'wide' ? tuning : { ...tuning, threshold: tuning.threshold + tuning.narrow, liveThreshold: tuning.liveThreshold + 2*tuning.narrow };
}
