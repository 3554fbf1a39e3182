import { readFileSync } from 'node:fs';
import { AudioError, encodeWav, loadAudio } from '@whospoke/dsp';

export const demoFile = (name) => new URL(`../../../../tools/demo/${name}`, import.meta.url);
export const demoBytes = (name) => new Uint8Array(readFileSync(demoFile(name)));
export const voice = (name) => loadAudio(demoBytes(`clips/${name}.opus`));

export function tone(hertz, sampleRate, seconds = 1, amplitude = 0.5) {
  const step = (2 * Math.PI * hertz) / sampleRate;
  return new Float32Array(seconds * sampleRate).map((_, i) => amplitude * Math.sin(step * i));
}

export function concat(...parts) {
  return new parts[0].constructor(
    new Uint8Array(
      Buffer.concat(parts.map((p) => new Uint8Array(p.buffer, p.byteOffset, p.byteLength))),
    ).buffer,
  );
}

/** The bytes as a pipe gives them, cut at the given sizes in turn. */
export async function* piped(bytes, sizes = [4096]) {
  for (let at = 0, i = 0; at < bytes.length; i++) {
    yield bytes.subarray(at, (at += sizes[i % sizes.length]));
  }
}

export const rms = (samples) =>
  Math.sqrt(samples.reduce((sum, value) => sum + value * value, 0) / samples.length);

/** How far below the reference its difference from `samples` lies, in dB. */
export function agreement(samples, reference) {
  const shared = reference.subarray(0, samples.length);
  return 20 * Math.log10(rms(shared) / rms(shared.map((value, i) => value - samples[i])));
}

/** Much faster than a deep comparison. */
export const same = (a, b) => a.length === b.length && a.every((value, i) => value === b[i]);

/** The code of the AudioError that a reading ends in, or 'read' if it succeeds. */
export async function outcome(reading) {
  try {
    await reading;
    return 'read';
  } catch (error) {
    if (error instanceof AudioError) return error.code;
    throw error;
  }
}

/** A 16 kHz WAV file with some 32-bit fields of its header replaced, by offset. */
export function wavWith(samples, fields) {
  const bytes = encodeWav(samples);
  const view = new DataView(bytes.buffer);
  for (const [offset, value] of Object.entries(fields)) view.setUint32(Number(offset), value, true);
  return bytes;
}

/** An ID3v2 tag with an empty body of this size. */
export function id3(size) {
  const tag = new Uint8Array(10 + size);
  tag.set([0x49, 0x44, 0x33, 3, 0, 0, 0, size >> 14, (size >> 7) & 127, size & 127]);
  return tag;
}
