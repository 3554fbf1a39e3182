import { WhospokeError } from '../../core/errors.js';
import { speechPieces } from '../frames.js';
import type { Method } from '../method.js';
import { decodeBackground, shippedBackground } from './background.js';
import { BandwidthMeter, FRAME_SECONDS, type Bandwidth } from './bands.js';
import { cepstraOf } from './cepstra.js';
import { frontEnd } from './front-end.js';
import { startHearings } from './hearing.js';
import { UbmScorer, type UbmModel } from './scorer.js';
import { VoiceDetector } from './voice-gate.js';
import { Voiceprinter, type Voiceprint } from './voiceprint.js';

export interface UbmSettings {
  /** The bytes of a background model of your own, in place of the shipped one. */
  readonly background?: Uint8Array;
}

/** A wide voiceprint from less than this share of a person's speech loses to the narrow one. */
const LEAST_WIDE_SHARE = 0.25;

/** Speakers adapted from a universal background model. */
export async function ubmMethod(settings: UbmSettings = {}): Promise<Method<UbmModel>> {
  const background = decodeBackground(settings.background ?? (await shippedBackground()));
  const voices = new VoiceDetector(background.voice);
  const printers: Partial<Record<Bandwidth, Voiceprinter>> = {};
  const printer = (bandwidth: Bandwidth): Voiceprinter =>
    (printers[bandwidth] ??= new Voiceprinter(background.populations[bandwidth]));

  return {
    name: 'ubm',
    key: `ubm/1/${background.id}`,
    frameSeconds: FRAME_SECONDS,
    listen: () => frontEnd(voices),
    train(recordings) {
      const hearings = startHearings(printer);
      for (const samples of recordings) {
        const pieces = speechPieces(samples, frontEnd(voices));
        const { bandwidth } = pieces.reduce(
          (meter, piece) => meter.add(piece),
          new BandwidthMeter(),
        );
        for (const piece of pieces) {
          hearings.narrow.add(piece);
          if (bandwidth === 'wide') hearings.wide.add(piece);
        }
      }
      const [wide, narrow] = (['wide', 'narrow'] as const).map(
        (bandwidth): Voiceprint | undefined => {
          const sample = hearings[bandwidth].sample();
          return sample && printer(bandwidth).voiceprint(sample);
        },
      );
      if (!narrow) throw new WhospokeError('too-little-speech', 'The recordings hold no voice.');
      return wide && wide.seconds >= LEAST_WIDE_SHARE * narrow.seconds
        ? { wide, narrow }
        : { narrow };
    },
    scorer: (models) => new UbmScorer(models, printer, background.calibrations, voices),
    cepstra: cepstraOf,
    embedder(opening) {
      const chosen = printer(new BandwidthMeter().add(opening).bandwidth);
      return (speech) => chosen.embedding(chosen.sample(chosen.statistics(speech)));
    },
  };
}
