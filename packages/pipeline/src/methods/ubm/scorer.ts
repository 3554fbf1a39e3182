import { scale, type Matrix } from '@whospoke/models';
import type { Scorer, Tally } from '../method.js';
import type { Background } from './background.js';
import { BandwidthMeter, type Bandwidth } from './bands.js';
import { clipInputs, logRatio, type Trial } from './calibration.js';
import { Gallery } from './gallery.js';
import { startHearings } from './hearing.js';
import type { VoiceDetector } from './voice-gate.js';
import { VoiceMeter } from './voice-meter.js';
import type { Voiceprint, Voiceprinter } from './voiceprint.js';

/** A person. Someone enrolled only over a telephone has no wide voiceprint. */
export interface UbmModel {
  readonly narrow: Voiceprint;
  readonly wide?: Voiceprint;
}

/** The candidates that are compared at one bandwidth, and their places among all. */
interface Panel {
  readonly bandwidth: Bandwidth;
  readonly gallery: Gallery;
  readonly places: readonly number[];
}

/** How a clip compares with one candidate. */
interface Heard {
  readonly trial: Trial;
  readonly bandwidth: Bandwidth;
}

/** Compares each candidate at the widest bandwidth that both they and the speech have. */
export class UbmScorer implements Scorer {
  /** By the bandwidth of the speech. */
  private readonly panels: Readonly<Record<Bandwidth, readonly Panel[]>>;

  constructor(
    private readonly models: readonly UbmModel[],
    private readonly printer: (bandwidth: Bandwidth) => Voiceprinter,
    private readonly calibrations: Background['calibrations'],
    private readonly voices: VoiceDetector,
  ) {
    const panel = (bandwidth: Bandwidth, isIn: (model: UbmModel) => boolean): Panel[] => {
      const places = models.flatMap((model, place) => (isIn(model) ? [place] : []));
      const gallery = new Gallery(places.map((place) => models[place][bandwidth]!));
      return places.length > 0 ? [{ bandwidth, gallery, places }] : [];
    };
    this.panels = {
      narrow: panel('narrow', () => true),
      wide: [...panel('wide', ({ wide }) => !!wide), ...panel('narrow', ({ wide }) => !wide)],
    };
  }

  tally(): Tally {
    const meter = new BandwidthMeter();
    const voice = new VoiceMeter(this.voices);
    const hearings = startHearings(this.printer);
    return {
      add(speech) {
        meter.add(speech);
        voice.add(speech);
        hearings.wide.add(speech);
        hearings.narrow.add(speech);
      },
      scores: () => {
        const heard = new Array<Heard | undefined>(this.models.length).fill(undefined);
        for (const { bandwidth, gallery, places } of this.panels[meter.bandwidth]) {
          const sample = hearings[bandwidth].sample();
          if (sample)
            gallery.trials(sample).forEach((trial, i) => (heard[places[i]] = { trial, bandwidth }));
        }
        const { logProbability } = voice;
        return {
          scores: new Float32Array(heard.map((each) => each?.trial.score ?? 0)),
          logRatios: this.logRatios(heard, logProbability),
          logRatiosAmong: (places) =>
            this.logRatios(
              places.map((place) => heard[place]),
              logProbability,
            ),
        };
      },
    };
  }

  evidence(speech: Matrix): Float32Array {
    const perFrame = new Float32Array(this.models.length);
    const panels = this.panels[new BandwidthMeter().add(speech).bandwidth];
    for (const { bandwidth, gallery, places } of panels) {
      const glimpse = this.printer(bandwidth).glimpse(speech);
      scatter(gallery.evidence(glimpse, this.calibrations[bandwidth]), places, perFrame);
    }
    return scale(perFrame, speech.rows);
  }

  /** Candidates are each other's rivals only within a bandwidth, where their scores are alike. */
  private logRatios(heard: readonly (Heard | undefined)[], offset: number): Float32Array {
    const logRatios = new Float32Array(heard.length);
    for (const [bandwidth, { clip }] of Object.entries(this.calibrations)) {
      const places = [...heard.keys()].filter((place) => heard[place]?.bandwidth === bandwidth);
      clipInputs(places.map((place) => heard[place]!.trial)).forEach((inputs, i) => {
        logRatios[places[i]] = logRatio(clip, inputs) + offset;
      });
    }
    return logRatios;
  }
}

function scatter(values: Float32Array, places: readonly number[], into: Float32Array): void {
  for (let i = 0; i < places.length; i++) into[places[i]] = values[i];
}
