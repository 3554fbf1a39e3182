import type { EmbeddingMethod } from '../methods/method.js';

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
  tick: number;
  context: number;
  novelty: number;
  liveThreshold: number;
  young: number;
  mergeSeconds: number;
}
export const NETWORK: Tuning = {
  chunkSeconds: 2,
  halfSeconds: 1.3,
  threshold: 0.78,
  slack: 0.1,
  scale: 30,
  link: 0.1,
  seedSeconds: 0,
  own: 0.6,
  tick: 0.5,
  context: 0.5,
  novelty: 1,
  liveThreshold: 0.5,
  young: 0.5,
  mergeSeconds: 1.5,
  cohesion: 1,
  shrink: 0,
};
export const SUPERVECTOR: Tuning = {
  chunkSeconds: 0.3,
  halfSeconds: 8,
  threshold: 0.55,
  slack: 0.005,
  scale: 80,
  link: 0.1,
  seedSeconds: 1.2,
  own: 0.3,
  tick: 0.2,
  context: 0,
  novelty: 2,
  liveThreshold: 0.55,
  young: 0.25,
  mergeSeconds: 5,
  cohesion: 1,
  shrink: 0,
};
export const tuningOf = ({ name }: EmbeddingMethod): Tuning =>
  name === 'ubm' ? SUPERVECTOR : NETWORK;
