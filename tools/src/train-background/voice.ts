import { WORKING_RATE, loadAudio } from '@whospoke/dsp';
import {
  multiply,
  sliceRows,
  trainGmm,
  type DiagonalGmm,
  type Matrix,
  type Random,
} from '@whospoke/models';
import type { VoiceModel } from '@whospoke/pipeline/training';
import { BANDS } from '@whospoke/pipeline/training';
import { randomBursts } from './bursts.js';
import {
  chain,
  muffled,
  hiss,
  microphone,
  noise,
  ripple,
  room,
  telephone,
  unchanged,
  type ChannelKind,
} from './channels.js';
import { piecesOf, powersOf, speechOfPowers, type Speaker } from './corpus.js';
import { cepstralBasis } from './design.js';
import { sampleFrames } from './population.js';
import { between, filtered, fromDecibels, meanPower, mixed, perBand } from './spectra.js';
import { randomTune } from './tunes.js';

/** Only what every rate and codec passes, so that speech without treble is no less a voice. */
const BASIS = cepstralBasis({ start: 0, end: BANDS.narrow.end }, { cepstra: 20, slopes: 12 });
/** Voices get more, so that one in noise or on a telephone has Gaussians of its own. */
const VOICE_COMPONENTS = 64;
const OTHER_COMPONENTS = 32;
const FRAMES = 150_000;
const CHANNELS = [unchanged, microphone, room, noise, telephone, chain(room, microphone), muffled];
/** Losing a voice is worse than hearing a noise, so poor conditions count for more here. */
const VOICE_CHANNELS = [...CHANNELS, hiss, hiss, noise, telephone, chain(noise, telephone)];
/** Recorded sounds are few, so each is played at all of these speeds. */
const SPEEDS = [0.6, 0.75, 0.875, 1, 1.15, 1.35, 1.6];
const SYNTHETIC_SOUNDS = 250;
const SYNTHETIC_SECONDS = 3;
const MEDLEYS = 1500;
/** The share of speech that is also heard over another sound, and must still count as a voice. */
const ACCOMPANIED_SHARE = 0.3;

/** `sounds` are samples of anything but speech. Medleys of synthetic sounds are added to them. */
export async function trainVoiceModel(
  speakers: readonly Speaker[],
  sounds: readonly Float32Array[],
  random: Random,
): Promise<VoiceModel> {
  const pick = <Item>(items: readonly Item[]): Item => items[random.below(items.length)];
  const recolored = (powers: Matrix): Matrix => filtered(powers, ripple(random, 4));
  const fit = (
    pieces: readonly Matrix[],
    kinds: readonly ChannelKind[],
    components: number,
  ): DiagonalGmm => {
    const copies = pieces.map((piece) => speechOfPowers(pick(kinds)(random)(piece)));
    const features = multiply(sampleFrames(copies, FRAMES, random), BASIS);
    return trainGmm(features, { components, maxIterations: 20, seed: random.below(2 ** 31) }).gmm;
  };

  const synthetic = [randomTune, randomBursts].flatMap((make) =>
    Array.from({ length: SYNTHETIC_SOUNDS }, () => powersOf(make(SYNTHETIC_SECONDS, random))),
  );
  const others = Array.from({ length: MEDLEYS }, () =>
    Array.from({ length: 1 + random.below(4) }, () => recolored(pick(synthetic))).reduce(
      (medley, sound) => accompanied(medley, sound, between(random, 0, 12), random),
    ),
  );
  for (const samples of sounds) {
    for (const speed of SPEEDS) {
      const played = await loadAudio({ samples, sampleRate: Math.round(speed * WORKING_RATE) });
      others.push(...piecesOf(powersOf(played)).map(recolored));
    }
  }

  const plain = speakers.flatMap(([longest]) => piecesOf(longest).slice(0, 3));
  const overSounds = plain
    .filter(() => random.uniform() < ACCOMPANIED_SHARE)
    .map((piece) => accompanied(piece, pick(others), between(random, 5, 15), random));
  return {
    projection: BASIS,
    voices: fit([...plain, ...overSounds], VOICE_CHANNELS, VOICE_COMPONENTS),
    others: fit(others, CHANNELS, OTHER_COMPONENTS),
  };
}

function accompanied(main: Matrix, sound: Matrix, decibelsUnder: number, random: Random): Matrix {
  const gain = (fromDecibels(-decibelsUnder) * meanPower(main)) / (meanPower(sound) || 1);
  return mixed(
    sliceRows(main, 0, sound.rows),
    filtered(
      sound,
      perBand(() => gain),
    ),
    random,
  );
}
