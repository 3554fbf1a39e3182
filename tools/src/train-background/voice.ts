import {
  multiply,
  sliceRows,
  trainGmm,
  type DiagonalGmm,
  type Matrix,
  type Random,
} from '@whospoke/models';
import type { VoiceModel } from '@whospoke/pipeline/ubm';
import {
  chain,
  microphone,
  noise,
  room,
  telephone,
  unchanged,
  type ChannelKind,
} from './channels.js';
import { piecesOf, powersOf, speechIn, type Speaker } from './corpus.js';
import { cepstralBasis } from './design.js';
import { sampleFrames } from './population.js';
import { between, filtered, fromDecibels, meanPower, mixed, perBand } from './spectra.js';
import { randomTune } from './tunes.js';

/** Little detail, so that the mixtures learn how sounds move, and not the few that they were given. */
const BASIS = cepstralBasis('narrow', { cepstra: 8, slopes: 8 });
const COMPONENTS = 32;
const FRAMES = 100_000;
const TUNES = 200;
const TUNE_SECONDS = 3;
const CHANNELS = [unchanged, microphone, room, noise, telephone, chain(room, microphone)];

/** `sounds` are band powers of anything but speech. Synthetic tunes are added to them. */
export function trainVoiceModel(
  speakers: readonly Speaker[],
  sounds: readonly Matrix[],
  random: Random,
): VoiceModel {
  const tunes = Array.from({ length: TUNES }, () => powersOf(randomTune(TUNE_SECONDS, random)));
  const others = [...sounds.flatMap(piecesOf), ...tunes];
  const voices = speakers.flatMap(([longest]) => piecesOf(longest).slice(0, 2));

  const fit = (pieces: readonly Matrix[], kinds: readonly ChannelKind[]): DiagonalGmm => {
    const copies = pieces.flatMap((piece) => kinds.map((kind) => speechIn(kind(random)(piece))));
    const features = multiply(sampleFrames(copies, FRAMES, random), BASIS);
    return trainGmm(features, {
      components: COMPONENTS,
      seed: random.below(2 ** 31),
      maxIterations: 20,
    }).gmm;
  };
  return {
    projection: BASIS,
    voices: fit(voices, [...CHANNELS, backdrop(others)]),
    others: fit(others, CHANNELS),
  };
}

/** One of the sounds, 5 to 15 dB under the speech, which must still count as a voice. */
function backdrop(sounds: readonly Matrix[]): ChannelKind {
  return (random) => (powers) => {
    const sound = sounds[random.below(sounds.length)];
    const share = fromDecibels(-between(random, 5, 15));
    const gain = (share * meanPower(powers)) / (meanPower(sound) || 1);
    return mixed(
      sliceRows(powers, 0, sound.rows),
      filtered(
        sound,
        perBand(() => gain),
      ),
      random,
    );
  };
}
