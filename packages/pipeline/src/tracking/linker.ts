import { addTo, multiply, scale, stackRows, type Matrix } from '@whospoke/models';
import { cluster, cosine, type Stop } from './cluster.js';
import { grouped } from './labels.js';

/** The most speakers that are told apart in one recording. */
export const MAX_SPEAKERS = 200;
/** Clustering is quadratic, so the closest voices are joined early whenever this many are held. */
const MAX_HELD = 400;

// The rest are tuned on talks joined from the background speakers.
/** The embedding of this much speech is half voice and half chance. */
const HALF_VOICE_SECONDS = 20;
/** Even the least alike voices have the room and the microphone in common, */
const LEAST_ALIKE_SHARE = 0.3;
/** but any more likeness than this means that they are one person's. */
const MOST_IN_COMMON = 0.4;
const MAX_COST = 0.62;

/** Where a voice, or several joined, is estimated to lie. One voice's true place has length 1. */
interface Point {
  readonly place: Float32Array;
  /** The part of its squared length that is due to chance. */
  readonly noise: number;
  readonly seconds: number;
}

function centerOf(points: readonly Point[]): Point {
  const seconds = points.reduce((sum, point) => sum + point.seconds, 0);
  const place = new Float32Array(points[0].place.length);
  let noise = 0;
  for (const point of points) {
    addTo(place, point.place, point.seconds / seconds);
    noise += point.noise * (point.seconds / seconds) ** 2;
  }
  return { place, noise, seconds };
}

/** The points' dot products, less their noise and what they all have in common. */
function likenessOf(points: readonly Point[]): Matrix {
  const places = stackRows(
    points.map(({ place: data }) => ({ rows: 1, columns: data.length, data })),
  );
  const likeness = multiply(places, places, { transposeRight: true });
  const { rows: size, data } = likeness;
  points.forEach(({ noise }, point) => (data[point * size + point] -= noise));
  const low = data.toSorted()[Math.floor(LEAST_ALIKE_SHARE * size * (size - 1))];
  const common = Math.min(Math.max(0, low), MOST_IN_COMMON);
  for (let at = 0; at < data.length; at++) data[at] -= common;
  return likeness;
}

/** Joins the voices of a recording into speakers, however far apart in time they are. */
export class Linker {
  private points: Point[] = [];
  /** Per voice, in the order added. */
  private pointOf: number[] = [];

  /** Takes over a voice's embedding, and returns the voice's number. */
  add(embedding: Float32Array, seconds: number): number {
    if (this.points.length === MAX_HELD) this.join({ atMost: MAX_SPEAKERS });
    const noise = HALF_VOICE_SECONDS / seconds;
    this.pointOf.push(this.points.length);
    this.points.push({ place: scale(embedding, Math.sqrt(1 + noise)), noise, seconds });
    return this.pointOf.length - 1;
  }

  /** Each voice's speaker, numbered from 0 in order of appearance. */
  speakers(count?: number): number[] {
    if (this.points.length > 0) {
      this.join(count ? { atMost: count } : { atMost: MAX_SPEAKERS, maxCost: MAX_COST });
    }
    return this.pointOf;
  }

  private join(stop: Stop): void {
    const { points } = this;
    const labels = cluster(
      likenessOf(points),
      points.map(({ seconds }) => seconds),
      cosine,
      stop,
    );
    this.points = grouped(points, labels).map(centerOf);
    this.pointOf = this.pointOf.map((point) => labels[point]);
  }
}
