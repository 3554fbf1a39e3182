import {
  Adapter,
  Compensator,
  QuantizedRows,
  normalize,
  quantize,
  scale,
  type GmmStatistics,
  type Matrix,
  type Probe,
} from '@whospoke/models';
import { highest } from '../../core/highest.js';
import type { TestVector, Voiceprint } from '../cosine-scorer.js';
import type { Population, View } from './background.js';
import { FRAME_SECONDS } from './bands.js';

/** Per view, the Baum-Welch statistics of some speech. */
export type ViewStatistics = readonly GmmStatistics[];

/** Some speech, ready to be compared at one band. */
export interface Supervector extends TestVector {
  readonly probes: readonly Probe[];
}

/** How many of the cohort adaptive S-norm takes. */
const NEAREST = 30;

/** MAP adaptation and nuisance attribute projection (NAP), at one band. */
export class SupervectorExtractor {
  private readonly views: readonly (View & { adapter: Adapter; nap: Compensator })[];
  private readonly cohort: QuantizedRows;

  constructor({ views, cohort }: Population) {
    this.views = views.map((view) => ({
      ...view,
      adapter: new Adapter(view.universal),
      nap: new Compensator(view.compensation),
    }));
    this.cohort = new QuantizedRows(cohort);
  }

  statistics(frames: Matrix): ViewStatistics {
    return this.views.map(({ adapter }) => adapter.statistics(frames));
  }

  supervector(statistics: ViewStatistics): Supervector {
    const probes = this.views.map(({ adapter, nap }, view) =>
      nap.probe(adapter.supervector(statistics[view])),
    );
    return {
      probes,
      parts: probes.map(({ vector }) => vector),
      seconds: statistics[0].frames * FRAME_SECONDS,
      cohortMean: meanOfHighest(this.cohort.dot(this.summary(probes)), NEAREST),
    };
  }

  /** A template times a probe is that view's share of the cosine. */
  voiceprint({ probes, seconds, cohortMean }: Supervector): Voiceprint {
    const templates = this.views.map(({ nap, share }, view) =>
      quantize(scale(nap.template(probes[view]), share)),
    );
    return { templates, seconds, cohortMean };
  }

  /** A few hundred values, whose dot product with another summary follows the cosine. */
  summary(probes: readonly Probe[]): Float32Array {
    return this.joined(probes.map(({ coordinates }) => coordinates));
  }

  /** A long unit vector, whose dot product with another embedding is the cosine. */
  embedding({ probes }: Supervector): Float32Array {
    return this.joined(this.views.map(({ nap }, view) => nap.shrunk(probes[view])));
  }

  /** The embedding of the speech that a voiceprint was made from. */
  embeddingOfPrint({ templates }: Voiceprint): Float32Array {
    const parts = this.views.map(({ nap }, view) =>
      normalize(nap.fromTemplate(Float32Array.from(templates[view].values))),
    );
    return this.joined(parts);
  }

  /** Per view, a stand-in for a probe's vector that is cheap enough for every tenth of a second. */
  windowParts(speech: Matrix): Float32Array[] {
    return this.views.map(({ adapter, nap }) =>
      nap.roughProbe(adapter.supervector(adapter.statistics(speech))),
    );
  }

  /** One vector per view, end to end, so that each view has its share of a dot product. */
  private joined(parts: readonly Float32Array[]): Float32Array {
    const whole = new Float32Array(parts.reduce((length, part) => length + part.length, 0));
    parts.reduce((at, part, view) => {
      whole.set(scale(part.slice(), Math.sqrt(this.views[view].share)), at);
      return at + part.length;
    }, 0);
    return whole;
  }
}

function meanOfHighest(values: Float32Array, count: number): number {
  const places = highest(values, count);
  return places.reduce((sum, place) => sum + values[place] / places.length, 0);
}
