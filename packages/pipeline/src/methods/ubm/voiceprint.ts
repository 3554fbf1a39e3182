import {
  Adapter,
  Compensator,
  QuantizedRows,
  mergeStatistics,
  quantize,
  scale,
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

/** How many of the cohort commonness is measured on. */
const NEAREST = 30;

/** Turns speech into samples and voiceprints, at one bandwidth. */
export class Voiceprinter {
  private readonly views: readonly (View & { adapter: Adapter; compensator: Compensator })[];
  private readonly cohort: QuantizedRows;

  constructor({ views, cohort }: Population) {
    this.views = views.map((view) => ({
      ...view,
      adapter: new Adapter(view.universal),
      compensator: new Compensator(view.compensation),
    }));
    this.cohort = new QuantizedRows(cohort);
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
    const commonness = meanOfHighest(this.cohort.dot(this.summary(probes)), NEAREST);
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
    return this.joined(probes.map(({ coordinates }) => coordinates));
  }

  /** A long unit vector, whose dot product with another embedding is the cosine. */
  embedding({ probes }: Sample): Float32Array {
    return this.joined(this.views.map(({ compensator }, view) => compensator.shrunk(probes[view])));
  }

  /** Per view, a stand-in for a probe's vector that is cheap enough for every tenth of a second. */
  glimpse(speech: Matrix): Float32Array[] {
    return this.views.map(({ adapter, compensator }) =>
      compensator.roughProbe(adapter.supervector(adapter.statistics(speech))),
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
  const highest = values.slice(0, count).sort();
  for (let i = count; i < values.length; i++) {
    if (values[i] <= highest[0]) continue;
    let at = 0;
    for (; at + 1 < count && highest[at + 1] < values[i]; at++) highest[at] = highest[at + 1];
    highest[at] = values[i];
  }
  return highest.reduce((sum, value) => sum + value / highest.length, 0);
}
