// Made-up sounds that are not speech. The ranges are wide, so that none is learnt by heart.
import { WORKING_RATE } from '@whospoke/dsp';
import type { Random } from '@whospoke/models';
import { between, logBetween } from '../channels/channel.js';

/** A few seconds of one made-up instrument: beeps, chords, plucks, sirens or drums. */
export function randomTune(seconds: number, random: Random): Float32Array {
  const samples = new Float32Array(seconds * WORKING_RATE);
  const beat = Math.round(between(random, 0.12, 0.8) * WORKING_RATE);
  const lowestHz = 45 * 2 ** between(random, 0, 4);
  const rolloff = between(random, 0.5, 2);
  const partials = Array.from(
    { length: 1 + random.below(12) },
    (_, i) => random.uniform() / (i + 1) ** rolloff,
  );
  const sometimes = (least: number, most: number): number =>
    random.uniform() < 0.3 ? between(random, least, most) : 0;
  const instrument = {
    partials,
    fade: random.uniform() < 0.3 ? 0 : logBetween(random, 1, 40),
    vibrato: sometimes(0.003, 0.03),
    glide: sometimes(-1, 1) - sometimes(-2, 6),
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

/** Made-up noise that comes and goes: clicks, knocks, drums, breaths or waves. */
export function randomBursts(seconds: number, random: Random): Float32Array {
  // In samples.
  const gap = logBetween(random, 0.06, 1) * WORKING_RATE;
  const fall = logBetween(random, 30, gap);
  const rise = random.uniform() < 0.6 ? 1 : logBetween(random, 1, fall);
  const unevenness = random.uniform();
  const floor = logBetween(random, 1e-3, 0.3);
  /** From white noise at 0 to a rumble near 1. */
  const dullness = 1 - logBetween(random, 0.01, 1);

  const samples = new Float32Array(seconds * WORKING_RATE);
  let [next, drive, envelope, noise] = [between(random, 0, gap), 0, 0, 0];
  for (let i = 0; i < samples.length; i++) {
    if (i >= next) {
      drive += Math.exp(unevenness * random.normal());
      next += gap * Math.exp(unevenness * random.normal());
    }
    drive -= drive / fall;
    envelope += (drive - envelope) / rise;
    noise = dullness * noise + random.uniform() - 0.5;
    samples[i] = 0.05 * (floor + envelope) * noise;
  }
  return samples;
}

/** A buzzer, a motor or a horn: rich in harmonics like a voice, but of one timbre throughout. */
export function randomBuzz(seconds: number, random: Random): Float32Array {
  const pitchHz = logBetween(random, 45, 500);
  const [wobble, wobbleHz] = [between(random, -0.15, 0.3), logBetween(random, 0.2, 8)];
  const [pulseHz, sharpness] = [logBetween(random, 0.7, 9), logBetween(random, 0.1, 4)];
  const duty = between(random, 0.03, 0.5);
  const wave = random.below(2) ? (at: number) => at - 0.5 : (at: number) => +(at < duty) - duty;
  const floor = logBetween(random, 1e-3, 0.2);
  const samples = new Float32Array(seconds * WORKING_RATE);
  for (let i = 0, phase = 0; i < samples.length; i++) {
    const angle = (2 * Math.PI * i) / WORKING_RATE;
    phase += (pitchHz * (1 + Math.max(0, wobble) * Math.sin(wobbleHz * angle))) / WORKING_RATE;
    const envelope = Math.min(1, Math.max(0, 0.5 + Math.sin(pulseHz * angle) / sharpness));
    samples[i] = 0.1 * (floor + envelope * envelope) * wave(phase % 1);
  }
  return random.below(2) ? ringing(samples, [80, 600], random) : samples;
}

/** Knocks, ticks, drums and coughs: bursts that set a body ringing. */
export function randomKnocks(seconds: number, random: Random): Float32Array {
  return ringing(randomBursts(seconds, random), [3, 300], random);
}

/** Mains hum with its harmonics, or the rumble of a cabin. */
export function randomDrone(seconds: number, random: Random): Float32Array {
  const samples = new Float32Array(seconds * WORKING_RATE);
  if (random.below(2)) {
    const pole = Math.exp((-2 * Math.PI * logBetween(random, 40, 300)) / WORKING_RATE);
    let [once, twice] = [0, 0];
    return samples.map(
      () => (twice = pole * twice + (once = pole * once + random.uniform() - 0.5)),
    );
  }
  const [mainsHz, rolloff] = [random.below(2) ? 50 : 60, between(random, 0.7, 3)];
  const period = new Float32Array(WORKING_RATE / 10);
  for (let k = 1; k <= 30; k++) {
    const [height, phase] = [random.uniform() / k ** rolloff, between(random, 0, 2 * Math.PI)];
    const step = (2 * Math.PI * k * mainsHz) / WORKING_RATE;
    for (let i = 0; i < period.length; i++) period[i] += height * Math.sin(step * i + phase);
  }
  return samples.map((_, i) => period[i % period.length]);
}

/** Through a few resonators side by side. */
function ringing(sound: Float32Array, widthsHz: [number, number], random: Random): Float32Array {
  const rung = new Float32Array(sound.length);
  for (let mode = random.below(6); mode >= 0; mode--) {
    const angle = (2 * Math.PI * logBetween(random, 80, 4000)) / WORKING_RATE;
    const radius = Math.exp((-Math.PI * logBetween(random, ...widthsHz)) / WORKING_RATE);
    const [feedback, gain] = [2 * radius * Math.cos(angle), Math.sqrt(1 - radius) * angle];
    for (let i = 0, last = 0, before = 0; i < sound.length; i++) {
      const next = gain * sound[i] + feedback * last - radius * radius * before;
      before = last;
      rung[i] += last = next;
    }
  }
  return rung;
}
