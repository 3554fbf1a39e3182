// What rooms, lines and microphones do to samples at the working rate.
import { execFileSync } from 'node:child_process';
import { WORKING_RATE } from '@whospoke/dsp';
import { dot, type Random } from '@whospoke/models';

export const between = (random: Random, low: number, high: number): number =>
  low + (high - low) * random.uniform();

export const samplesIn = (seconds: number): number => Math.round(seconds * WORKING_RATE);

export const rms = (samples: Float32Array): number =>
  Math.sqrt(dot(samples, samples) / samples.length);

export const gainOf = (decibels: number): number => 10 ** (decibels / 20);

/** Adds `sound` in place, from sample `at` on and as far as there is room. */
export function addSound(mix: Float32Array, sound: Float32Array, gain = 1, at = 0): void {
  const length = Math.min(sound.length, mix.length - at);
  for (let i = 0; i < length; i++) mix[at + i] += gain * sound[i];
}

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

/** Through a line of 300 to 3400 Hz and G.711, by ffmpeg. */
export function telephoned(samples: Float32Array): Float32Array {
  const ffmpeg = (options: string, input: Uint8Array): Buffer =>
    execFileSync('ffmpeg', `-v error ${options} -`.split(' '), { input, maxBuffer: 2 ** 30 });
  const floats = `-f f32le -ar ${WORKING_RATE}`;
  const line = '-f mulaw -ar 8000';
  const band = '-af highpass=300,highpass=300,lowpass=3400,lowpass=3400';
  const coded = ffmpeg(`${floats} -i - ${band} ${line}`, new Uint8Array(samples.buffer));
  return new Float32Array(new Uint8Array(ffmpeg(`${line} -i - ${floats}`, coded)).buffer);
}

/** Saves one or more channels of equal length as a WAV file, by ffmpeg. */
export function saveChannels(path: string, channels: readonly Float32Array[]): void {
  const frames = new Float32Array(channels.length * channels[0].length).map(
    (_, at) => channels[at % channels.length][Math.floor(at / channels.length)],
  );
  const options = `-v error -y -f f32le -ar ${WORKING_RATE} -ac ${channels.length} -i -`;
  execFileSync('ffmpeg', [...options.split(' '), path], { input: new Uint8Array(frames.buffer) });
}
