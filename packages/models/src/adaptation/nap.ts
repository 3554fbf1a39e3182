import { QuantizedRows, type QuantizedVector } from '../kernel/quantized.js';
import { addTo, dot, normalize, scale } from '../vectors.js';

/**
 * Nuisance attribute projection (NAP), in a soft form. It makes long vectors from one source alike,
 * whatever the circumstances: it centres and weights them, then shrinks the directions in which
 * circumstances move them most. Plain data.
 */
export interface Compensation {
  readonly center: Float32Array;
  readonly weights: Float32Array;
  /** Orthonormal. */
  readonly directions: readonly QuantizedVector[];
  /** Per direction, what its coordinate is multiplied by: from 0 to 1. */
  readonly gains: Float32Array;
}

/** A vector ready for comparison. It is scaled so that its projected form has length 1. */
export interface Probe {
  /** Centred and weighted, but not shrunk. */
  readonly vector: Float32Array;
  /** The projected form's coordinates along the directions: a short summary of it. */
  readonly coordinates: Float32Array;
}

/**
 * Applies NAP. With S the shrinking, the cosine of Sa and Sb is a · S²b over their lengths. So the
 * side that is stored, the template, takes all of S², and each comparison is one dot product.
 *
 * @example
 * const nap = new Compensator(compensation);
 * const cosine = dot(nap.template(nap.probe(enrolled)), nap.probe(test).vector);
 */
export class Compensator {
  private readonly directions: QuantizedRows;

  constructor(private readonly nap: Compensation) {
    this.directions = new QuantizedRows(nap.directions);
  }

  /** A cheap stand-in for a probe's vector: centred, weighted and of length 1, with no shrinking. */
  roughProbe(raw: Float32Array): Float32Array {
    return normalize(weighted(raw, this.nap));
  }

  probe(raw: Float32Array): Probe {
    const { gains } = this.nap;
    const vector = weighted(raw, this.nap);
    const before = this.directions.dot(vector);
    const after = new Float32Array(before.length);
    for (let i = 0; i < after.length; i++) after[i] = before[i] * gains[i];
    const factor = (dot(vector, vector) - dot(before, before) + dot(after, after)) ** -0.5;
    return { vector: scale(vector, factor), coordinates: scale(after, factor) };
  }

  /** Its dot product with any probe's vector is the cosine of the two projected forms. */
  template(probe: Probe): Float32Array {
    return this.shrunk(probe, 2);
  }

  /** The projected form that a template was made from. */
  fromTemplate(template: Float32Array): Float32Array {
    const { gains } = this.nap;
    const coordinates = this.directions.dot(template).map((before, i) => before * gains[i]);
    return this.shrunk({ vector: template, coordinates }, -1);
  }

  /** The probe's vector after so many shrinkings. After one, it is the projected form. */
  shrunk({ vector, coordinates }: Probe, times: number = 1): Float32Array {
    const { gains } = this.nap;
    const changes = coordinates.map((after, i) => (after / gains[i]) * (gains[i] ** times - 1));
    const shrunk = this.directions.combine(changes);
    addTo(shrunk, vector);
    return shrunk;
  }
}

/** The vector centred and weighted, which is the cheap part of NAP. */
export function weighted(
  raw: Float32Array,
  { center, weights }: Pick<Compensation, 'center' | 'weights'>,
): Float32Array {
  const vector = new Float32Array(raw.length);
  for (let i = 0; i < vector.length; i++) vector[i] = (raw[i] - center[i]) * weights[i];
  return vector;
}
