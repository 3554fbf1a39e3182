import { addTo, QuantizedRows } from '@whospoke/models';
import { glimpseInputs, logRatio, type Calibration, type Trial } from './calibration.js';
import type { Sample, Voiceprint } from './voiceprint.js';

/** Puts scores in a range that reads well: strangers near −10, and the right person above 0. */
const SCORE_SCALE = 100;

/** Voiceprints of one bandwidth, each compared with a sample by one dot product per view. */
export class Gallery {
  private readonly templates: readonly QuantizedRows[];

  constructor(private readonly prints: readonly Voiceprint[]) {
    this.templates = (prints.at(0)?.templates ?? []).map(
      (_template, view) => new QuantizedRows(prints.map(({ templates }) => templates[view])),
    );
  }

  /** A score is the cosine, less how common either voice is. */
  trials({ probes, seconds, commonness }: Sample): Trial[] {
    const cosines = this.cosines(probes.map(({ vector }) => vector));
    return this.prints.map((print, i) => ({
      score: SCORE_SCALE * (cosines[i] - commonness - print.commonness),
      clipSeconds: seconds,
      enrolledSeconds: print.seconds,
      clipCommonness: commonness,
      enrolledCommonness: print.commonness,
    }));
  }

  /** Per voiceprint, the log-likelihood ratio of each frame of a glimpse. */
  evidence(glimpse: readonly Float32Array[], calibration: Calibration): Float32Array {
    return this.cosines(glimpse).map((cosine) =>
      logRatio(calibration.glimpse, glimpseInputs(cosine)),
    );
  }

  cosines(vectors: readonly Float32Array[]): Float32Array {
    const cosines = new Float32Array(this.prints.length);
    this.templates.forEach((templates, view) => addTo(cosines, templates.dot(vectors[view])));
    return cosines;
  }
}
