// Random microphones, rooms, noises and lines. The ranges are wide, so that none is learnt by heart.
import { execFileSync } from 'node:child_process';
import { WORKING_RATE } from '@whospoke/dsp';
import { addTo, dot, scale, type Random } from '@whospoke/models';
import { butterworth, resampled } from '@whospoke/pipeline/training';
import FFT from 'fft.js';
import { between, logBetween, pick, type ChannelKind as Kind } from './channel.js';

/** What one recording set-up does to all the samples that pass through it. Their number stays. */
export type Channel = (samples: Float32Array) => Float32Array;
export type ChannelKind = Kind<Float32Array>;

export const unchanged: ChannelKind = () => (samples) => samples;

export const samplesIn = (seconds: number): number => Math.round(seconds * WORKING_RATE);
export const gainOf = (decibels: number): number => 10 ** (decibels / 20);
export const rms = (samples: Float32Array): number =>
  Math.sqrt(dot(samples, samples) / samples.length);
const levelOf = (samples: Float32Array): number => rms(samples) || 1;

/** Adds `sound` in place, from sample `at` on and as far as there is room. */
export function addSound(mix: Float32Array, sound: Float32Array, gain = 1, at = 0): void {
  const length = Math.min(sound.length, mix.length - at);
  for (let i = 0; i < length; i++) mix[at + i] += gain * sound[i];
}

/** As a 16-bit file at 8 kHz. */
export const narrowband: ChannelKind = () => (samples) => {
  const halved = roundTo16Bits(resampled(samples, WORKING_RATE, WORKING_RATE / 2));
  return resampled(halved, WORKING_RATE / 2, WORKING_RATE).subarray(0, samples.length);
};

/** A band of any width and steepness. */
export const bandPass: ChannelKind = (random) => {
  const [lowHz, highHz] = [between(random, 100, 500), between(random, 2500, 6000)];
  const passes = 1 + random.below(4);
  return (samples) => roundTo16Bits(banded(samples, lowHz, highHz, passes));
};

/** An uneven frequency response, from the first millisecond's reflections, and less of either end. */
export const microphone: ChannelKind = (random) => {
  const depth = between(random, 0.1, 0.4);
  const response = Float32Array.from({ length: 24 }, (_, i) =>
    i === 0 ? 1 : depth * random.normal() * 0.9 ** i,
  );
  const [lowHz, highHz] = [logBetween(random, 40, 400), logBetween(random, 3000, 7900)];
  return (samples) => banded(convolved(samples, response), lowHz, highHz, 1);
};

/** Reverberation of 0.2 to 0.9 s, heard from near or far. */
export const room: ChannelKind = (random) => {
  const length = samplesIn(between(random, 0.2, 0.9));
  const delay = between(random, 0.002, 0.015) * WORKING_RATE;
  const response = Float32Array.from({ length }, (_, i) =>
    i < delay ? 0 : random.normal() * gainOf((-60 * i) / length),
  );
  butterworth(response, 'low-pass', logBetween(random, 2000, 7900));
  scale(response, gainOf(between(random, -10, 4)) / Math.sqrt(dot(response, response)))[0] = 1;
  return (samples) => convolved(samples, response);
};

/** One seat in a room: the direct sound, then random reflections that fade by 60 dB. */
export function reverberated(dry: Float32Array, seconds: number, random: Random): Float32Array {
  const wet = dry.slice();
  const strength = between(random, 0.08, 0.3);
  for (let reflection = 0; reflection < 80; reflection++) {
    const delay = between(random, 0.003, 0.6 * seconds);
    addSound(
      wet,
      dry,
      strength * random.normal() * gainOf((-60 * delay) / seconds),
      samplesIn(delay),
    );
  }
  return wet;
}

/** Steady noise, from white to a rumble, 10 to 25 dB under the speech. */
export const steadyNoise: ChannelKind = (random) => {
  const memory = 1 - 0.02 ** random.uniform();
  const decibels = between(random, 10, 25);
  return (samples) => {
    let value = 0;
    const noise = samples.map(() => (value = memory * value + random.uniform() - 0.5));
    return mixed(samples, noise, decibels);
  };
};

/** One of these recordings, 3 to 20 dB under the speech. */
export function recordedNoise(sounds: readonly Float32Array[]): ChannelKind {
  return (random) => {
    const [sound, decibels] = [pick(random, sounds), between(random, 3, 20)];
    return (samples) => {
      const start = random.below(sound.length);
      const noise = samples.map((_sample, i) => sound[(start + i) % sound.length]);
      return mixed(samples, noise, decibels);
    };
  };
}

/** ffmpeg's sample rate, encoder and container. */
const LINE_CODECS = [
  '8000 -c:a pcm_mulaw -f wav',
  '8000 -c:a pcm_alaw -f wav',
  '8000 -c:a g726 -b:a 24k -f wav',
  '8000 -c:a libgsm_ms -f wav',
  '8000 -c:a g723_1 -b:a 6300 -f g723_1',
  '8000 -c:a libspeex -b:a 11k -f ogg',
  '8000 -c:a libopus -b:a 8k -f ogg',
];
const FILE_CODECS = [
  '16000 -c:a libmp3lame -b:a 16k -f mp3',
  '16000 -c:a libmp3lame -b:a 24k -f mp3',
  '16000 -c:a aac -b:a 20k -f adts',
  '16000 -c:a libopus -b:a 12k -f ogg',
  '16000 -c:a g722 -f wav',
];

/** A band from about 300 to 3400 Hz, and a telephone codec. Needs ffmpeg. */
export const telephone: ChannelKind = (random) => {
  const [lowHz, highHz] = [between(random, 100, 400), between(random, 3200, 3900)];
  const [passes, codec] = [1 + random.below(2), pick(random, LINE_CODECS)];
  return (samples) => coded(banded(samples, lowHz, highHz, passes), codec);
};

/** A lossy format at a low bit rate. Needs ffmpeg. */
export const lossy: ChannelKind = (random) => {
  const codec = pick(random, FILE_CODECS);
  return (samples) => coded(samples, codec);
};

/** Through a line of exactly 300 to 3400 Hz, and G.711. Needs ffmpeg. */
export function telephoned(samples: Float32Array): Float32Array {
  const line = '-f mulaw -ar 8000';
  const band = '-af highpass=300,highpass=300,lowpass=3400,lowpass=3400';
  const file = ffmpeg(`${FLOATS} -i - ${band} ${line}`, new Uint8Array(samples.buffer));
  return new Float32Array(new Uint8Array(ffmpeg(`${line} -i - ${FLOATS}`, file)).buffer);
}

const FLOATS = `-f f32le -ar ${WORKING_RATE} -ac 1`;

const ffmpeg = (options: string, input: Uint8Array): Uint8Array =>
  execFileSync('ffmpeg', `-v error ${options} -`.split(' '), { input, maxBuffer: Infinity });

function coded(samples: Float32Array, codec: string): Float32Array {
  const leveled = scale(samples.slice(), 0.05 / levelOf(samples));
  const file = ffmpeg(`${FLOATS} -i - -ar ${codec}`, new Uint8Array(leveled.buffer));
  const container = codec.endsWith('g723_1') ? '-f g723_1 ' : '';
  const bytes = ffmpeg(`${container}-i - ${FLOATS}`, file);
  // Codecs pad the end.
  new Uint8Array(leveled.fill(0).buffer).set(bytes.subarray(0, leveled.byteLength));
  return roundTo16Bits(leveled);
}

function banded(
  samples: Float32Array,
  lowHz: number,
  highHz: number,
  passes: number,
): Float32Array {
  const filtered = samples.slice();
  for (let pass = 0; pass < passes; pass++) {
    butterworth(filtered, 'high-pass', lowHz);
    butterworth(filtered, 'low-pass', highHz);
  }
  return filtered;
}

function mixed(samples: Float32Array, noise: Float32Array, decibels: number): Float32Array {
  addTo(scale(noise, levelOf(samples) / levelOf(noise) / gainOf(decibels)), samples);
  return noise;
}

/** By overlap-add. */
function convolved(samples: Float32Array, response: Float32Array): Float32Array {
  const size = 2 ** Math.ceil(Math.log2(4 * response.length));
  const fft = new FFT(size);
  const spectrumOf = (signal: Float32Array): Float64Array => {
    const [input, spectrum] = [new Float64Array(size), new Float64Array(2 * size)];
    input.set(signal);
    fft.realTransform(spectrum, input);
    fft.completeSpectrum(spectrum);
    return spectrum;
  };
  const gains = spectrumOf(response);
  const [result, block] = [new Float32Array(samples.length), new Float64Array(2 * size)];
  for (let start = 0, step = size - response.length; start < samples.length; start += step) {
    const spectrum = spectrumOf(samples.subarray(start, start + step));
    for (let i = 0; i < 2 * size; i += 2) {
      const [real, imaginary] = [spectrum[i], spectrum[i + 1]];
      spectrum[i] = real * gains[i] - imaginary * gains[i + 1];
      spectrum[i + 1] = real * gains[i + 1] + imaginary * gains[i];
    }
    fft.inverseTransform(block, spectrum);
    for (let i = 0; i < size && start + i < result.length; i++) result[start + i] += block[2 * i];
  }
  return result;
}

function roundTo16Bits(samples: Float32Array): Float32Array {
  for (let i = 0; i < samples.length; i++) samples[i] = Math.round(samples[i] * 2 ** 15) / 2 ** 15;
  return samples;
}
