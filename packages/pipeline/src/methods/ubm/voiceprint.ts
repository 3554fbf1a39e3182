import {
  Adapter,
  Compensator,
  PreparedMatrix,
  mergeStatistics,
  normalize,
  quantize,
  scale,
  weighted,
  type GmmStatistics,
  type Matrix,
  type Probe,
  type QuantizedVector,
} from '@whospoke/models';
import type { Population, View } from './background.js';
import { FRAME_SECONDS } from './bands.js';

/** Per view, what some speech says about its Gaussians. */
export type Statistics = readonly GmmStatistics[];

/** Some speech, ready to be compared at one bandwidth. */
export interface Sample {
  readonly probes: readonly Probe[];
  readonly seconds: number;
  /** How alike its nearest background speakers are. A common voice resembles many people. */
  readonly commonness: number;
}

/** An enrolled voice at one bandwidth. Plain data. */
export interface Voiceprint {
  /** Per view. */
  readonly templates: readonly QuantizedVector[];
  readonly seconds: number;
  readonly commonness: number;
}

/** The nearest share of the cohort that commonness is measured on. */
const NEAREST_SHARE = 1 / 7;

/** Turns speech into samples and voiceprints, at one bandwidth. */
export class Voiceprinter {
  private readonly views: readonly (View & { adapter: Adapter; compensator: Compensator })[];
  private readonly cohort: PreparedMatrix;

  constructor({ views, cohort }: Population) {
    this.views = views.map((view) => ({
      ...view,
      adapter: new Adapter(view.universal),
      compensator: new Compensator(view.compensation),
    }));
    this.cohort = new PreparedMatrix(cohort, { transpose: true });
  }

  /** The statistics of `speech`, added to any `earlier` ones. */
  statistics(speech: Matrix, earlier?: Statistics): Statistics {
    return this.views.map(({ adapter }, view) => {
      const statistics = adapter.statistics(speech);
      return earlier ? mergeStatistics(earlier[view], statistics) : statistics;
    });
  }

  sample(statistics: Statistics): Sample {
    const probes = this.views.map(({ adapter, compensator }, view) =>
      compensator.probe(adapter.supervector(statistics[view])),
    );
    const data = this.summary(probes);
    const likeness = this.cohort.leftMultiply({ rows: 1, columns: data.length, data }).data.sort();
    const nearest = likeness.subarray(Math.floor((1 - NEAREST_SHARE) * likeness.length));
    const commonness = nearest.reduce((sum, value) => sum + value, 0) / nearest.length;
    return { probes, seconds: statistics[0].frames * FRAME_SECONDS, commonness };
  }

  /** A template times a probe is that view's share of the cosine. */
  voiceprint({ probes, seconds, commonness }: Sample): Voiceprint {
    const templates = this.views.map(({ compensator, share }, view) =>
      quantize(scale(compensator.template(probes[view]), share)),
    );
    return { templates, seconds, commonness };
  }

  /** A few hundred values, whose dot product with another summary follows the cosine. */
  summary(probes: readonly Probe[]): Float32Array {
    const parts = probes.map(({ coordinates }) => coordinates);
    const summary = new Float32Array(parts.reduce((length, part) => length + part.length, 0));
    parts.reduce((at, part, view) => {
      summary.set(scale(part.slice(), Math.sqrt(this.views[view].share)), at);
      return at + part.length;
    }, 0);
    return summary;
  }

  /** Per view, a stand-in for a probe's vector that is cheap enough for every tenth of a second. */
  glimpse(speech: Matrix): Float32Array[] {
    return this.views.map(({ adapter, compensation }) =>
      normalize(weighted(adapter.supervector(adapter.statistics(speech)), compensation)),
    );
  }
}
