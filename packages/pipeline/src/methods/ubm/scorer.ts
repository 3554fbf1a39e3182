import { scale, type Matrix } from '@whospoke/models';
import { groupBy } from '../../core/group-by.js';
import type { Scorer, Scores, Tally } from '../method.js';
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
interface Comparison {
  readonly trial: Trial;
  readonly bandwidth: Bandwidth;
}

/** Compares each candidate at the widest bandwidth that both they and the speech have. */
export class UbmScorer implements Scorer {
  private readonly candidates: number;
  /** By the bandwidth of the speech. */
  private readonly panels: Readonly<Record<Bandwidth, readonly Panel[]>>;

  constructor(
    models: readonly UbmModel[],
    private readonly printer: (bandwidth: Bandwidth) => Voiceprinter,
    private readonly calibrations: Background['calibrations'],
    private readonly voices: VoiceDetector,
  ) {
    this.candidates = models.length;
    this.panels = { wide: panelsOf(models, 'wide'), narrow: panelsOf(models, 'narrow') };
  }

  tally(): Tally {
    const meter = new BandwidthMeter();
    const voice = new VoiceMeter(this.voices);
    const hearings = startHearings(this.printer);
    return {
      add(speech) {
        for (const listener of [meter, voice, hearings.wide, hearings.narrow]) listener.add(speech);
      },
      scores: () => {
        const comparisons: Comparison[] = [];
        for (const { bandwidth, gallery, places } of this.panels[meter.bandwidth]) {
          const sample = hearings[bandwidth].sample();
          if (!sample) return this.noEvidence();
          gallery
            .trials(sample)
            .forEach((trial, i) => (comparisons[places[i]] = { trial, bandwidth }));
        }
        const { logProbability } = voice;
        return {
          scores: new Float32Array(comparisons.map(({ trial }) => trial.score)),
          logRatios: this.logRatios(comparisons, logProbability),
          logRatiosAmong: (places) =>
            this.logRatios(
              places.map((place) => comparisons[place]),
              logProbability,
            ),
        };
      },
    };
  }

  evidence(speech: Matrix): Float32Array {
    const perFrame = new Float32Array(this.candidates);
    const panels = this.panels[new BandwidthMeter().add(speech).bandwidth];
    for (const { bandwidth, gallery, places } of panels) {
      const glimpse = this.printer(bandwidth).glimpse(speech);
      const evidence = gallery.evidence(glimpse, this.calibrations[bandwidth]);
      places.forEach((place, i) => (perFrame[place] = evidence[i]));
    }
    return scale(perFrame, speech.rows);
  }

  private noEvidence(): Scores {
    return {
      scores: new Float32Array(this.candidates),
      logRatios: new Float32Array(this.candidates),
    };
  }

  /** Candidates are each other's rivals only within a bandwidth, where their scores are alike. */
  private logRatios(comparisons: readonly Comparison[], offset: number): Float32Array {
    const logRatios = new Float32Array(comparisons.length);
    for (const [bandwidth, places] of groupBy(
      comparisons.keys(),
      (i) => comparisons[i].bandwidth,
    )) {
      clipInputs(places.map((place) => comparisons[place].trial)).forEach((inputs, i) => {
        logRatios[places[i]] = logRatio(this.calibrations[bandwidth].clip, inputs) + offset;
      });
    }
    return logRatios;
  }
}

function panelsOf(models: readonly UbmModel[], ofSpeech: Bandwidth): Panel[] {
  const groups = groupBy(models.keys(), (place) => (models[place][ofSpeech] ? ofSpeech : 'narrow'));
  return [...groups].map(([bandwidth, places]) => ({
    bandwidth,
    gallery: new Gallery(places.map((place) => models[place][bandwidth]!)),
    places,
  }));
}
