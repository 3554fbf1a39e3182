import { WORKING_RATE } from '@whospoke/dsp';
import type { Random } from '@whospoke/models';
import { between } from './spectra.js';

/** A few seconds of one made-up instrument: beeps, chords, plucks, sirens or drums. */
export function randomTune(seconds: number, random: Random): Float32Array {
  const samples = new Float32Array(seconds * WORKING_RATE);
  const beat = Math.round(between(random, 0.12, 0.8) * WORKING_RATE);
  const lowestHz = 60 * 2 ** between(random, 0, 3.5);
  const rolloff = between(random, 0.5, 2);
  const partials = Array.from(
    { length: 1 + random.below(12) },
    (_, i) => random.uniform() / (i + 1) ** rolloff,
  );
  const sometimes = (least: number, most: number): number =>
    random.uniform() < 0.3 ? between(random, least, most) : 0;
  const instrument = {
    partials,
    fade: random.uniform() < 0.3 ? 0 : between(random, 1, 15),
    vibrato: sometimes(0.003, 0.03),
    glide: sometimes(-1, 1),
    hiss: sometimes(0.05, 1),
  };
  for (let voice = random.below(4); voice >= 0; voice--) {
    for (let start = 0, length; start < samples.length; start += length) {
      length = beat * (1 + random.below(3));
      const note = samples.subarray(start, start + Math.round(length * between(random, 0.5, 1.3)));
      play(note, lowestHz * 2 ** (random.below(24) / 12), instrument, random);
    }
  }
  return samples;
}

interface Instrument {
  /** The amplitude of each harmonic. */
  readonly partials: readonly number[];
  /** Nepers a second. */
  readonly fade: number;
  /** A share of the pitch. */
  readonly vibrato: number;
  /** Octaves a second. */
  readonly glide: number;
  readonly hiss: number;
}

function play(note: Float32Array, pitchHz: number, instrument: Instrument, random: Random): void {
  const { partials, fade, vibrato, glide, hiss } = instrument;
  for (let i = 0, phase = 0; i < note.length; i++) {
    const time = i / WORKING_RATE;
    const hz = pitchHz * 2 ** (glide * time) * (1 + vibrato * Math.sin(2 * Math.PI * 5.5 * time));
    phase += (2 * Math.PI * hz) / WORKING_RATE;
    let value = hiss * (random.uniform() - 0.5) * Math.exp(-20 * time);
    for (let k = 1; k <= partials.length && k * hz < WORKING_RATE / 2; k++) {
      value += partials[k - 1] * Math.sin(k * phase);
    }
    note[i] += 0.05 * value * Math.exp(-fade * time) * Math.min(1, i / 80, (note.length - i) / 80);
  }
}
