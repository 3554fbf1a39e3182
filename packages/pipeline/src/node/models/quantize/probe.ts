import { fileURLToPath } from 'node:url';
import { WORKING_RATE, fbank, loadAudio, type Matrix } from '@whospoke/dsp';
import { audioFile } from '@whospoke/dsp/node';

const CLIP_SAMPLES = 2.2 * WORKING_RATE;

/** A conversation of four synthetic voices, 35 s long. */
export function probeSpeech(): Promise<Float32Array> {
  return loadAudio(audioFile(fileURLToPath(new URL('./probe.opus', import.meta.url))));
}

/** What recordings do to a band's log power. `noise` is the log of a random power with mean 1. */
const CHANNELS: readonly ((power: number, band: number, frame: number, noise: number) => number)[] =
  [
    // A studio, a quiet room and a loud one
    (power) => power,
    (power, _band, _frame, noise) => Math.max(power, noise - 10),
    (power, _band, _frame, noise) => Math.max(power, noise - 4),
    // A telephone line
    (power, band, _frame, noise) =>
      Math.max(band > 7 && band < 57 ? power : power - 14, noise - 14),
    // A noise gate
    (power, _band, frame) => (frame % 100 < 15 ? -16 : power),
  ];

/** The fbank of short clips of the speech, each through one of the channels in turn. */
export function probeClips(speech: Float32Array): Matrix[] {
  let seed = 1;
  const noise = (): number =>
    Math.log(-Math.log((seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff));
  return Array.from({ length: Math.floor(speech.length / CLIP_SAMPLES) }, (_, i) => {
    const { rows, columns, data } = fbank(
      speech.subarray(i * CLIP_SAMPLES, (i + 1) * CLIP_SAMPLES),
    );
    const channel = CHANNELS[i % CHANNELS.length];
    const heard = data.map((power, at) =>
      channel(power, at % columns, Math.floor(at / columns), noise()),
    );
    return { rows, columns, data: heard };
  });
}
