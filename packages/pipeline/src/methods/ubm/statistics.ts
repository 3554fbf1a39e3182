import { mergeStatistics, stackRows, type Matrix } from '@whospoke/models';
import type { Band, Extractor, Purpose } from '../method.js';
import { bandOf, excessBass, spareTreble } from './bands.js';
import type { SupervectorExtractor, ViewStatistics } from './supervector.js';
import { speechLogProbability } from './vad.js';

/**
 * Some speech, summed up at a band only when that band is asked for. Only the end of a clip tells
 * which one is wanted, and the other then costs nothing.
 */
interface Part extends Partial<Record<Band, ViewStatistics>> {
  /** Dropped once both bands are there. */
  readonly frames?: Matrix;
}

export interface UbmStatistics {
  readonly parts: readonly Part[];
  readonly frames: number;
  readonly spareTreble: number;
  readonly excessBass: number;
}

/** The widest band at which some speech is whole and clean. */
export const usableBand = (speech: UbmStatistics): Band =>
  speech.excessBass > 0 ? 'narrow' : bandOf(speech.spareTreble);

/** The VAD lets the start of any sound through, but hardly ever this many frames of it. */
const MOST_PRESUMED = 400;

/** What a test's LLRs lose, in nats, for the chance that it is not speech at all. */
export function nonSpeechPenalty({ parts, frames }: UbmStatistics): number {
  const held = parts.flatMap((part) => part.frames ?? []);
  return frames > MOST_PRESUMED || held.length === 0 ? 0 : -speechLogProbability(stackRows(held));
}

/** Frames that may wait: more than most clips have, and little memory. */
const MOST_WAITING = 2000;

/** Gathers Baum-Welch statistics at both bands. */
export class UbmExtractor implements Extractor<UbmStatistics> {
  readonly enoughSeconds = 120;

  constructor(private readonly extractorAt: (band: Band) => SupervectorExtractor) {}

  statistics(frames: Matrix, purpose: Purpose): UbmStatistics {
    return {
      parts: [purpose === 'test' ? { frames } : this.summed([{ frames }])],
      frames: frames.rows,
      spareTreble: spareTreble(frames),
      excessBass: excessBass(frames),
    };
  }

  pool(all: readonly UbmStatistics[]): UbmStatistics {
    const parts = all.flatMap((each) => each.parts);
    const total = (key: Exclude<keyof UbmStatistics, 'parts'>): number =>
      all.reduce((sum, each) => sum + each[key], 0);
    const mayWait = total('frames') <= MOST_WAITING;
    return {
      parts: mayWait ? parts : [this.summed(parts)],
      frames: total('frames'),
      spareTreble: total('spareTreble'),
      excessBass: total('excessBass'),
    };
  }

  at(band: Band, parts: readonly Part[]): ViewStatistics {
    return parts
      .map((part) => (part[band] ??= this.extractorAt(band).statistics(part.frames!)))
      .reduce((sum, next) => sum.map((view, i) => mergeStatistics(view, next[i])));
  }

  private summed(parts: readonly Part[]): Part {
    return { wide: this.at('wide', parts), narrow: this.at('narrow', parts) };
  }
}
