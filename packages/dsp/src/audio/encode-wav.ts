import { WORKING_RATE } from '../stage.js';
import { viewOf } from './bytes/fields.js';

const HEADER_BYTES = 44;

/**
 * Mono samples at `WORKING_RATE` as a 16-bit WAV file. Values beyond ±1 are clipped.
 *
 * @example
 * await writeFile('clip.wav', encodeWav(await loadAudio(source, { start: 5, end: 9 })));
 */
export function encodeWav(samples: Float32Array): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(HEADER_BYTES + 2 * samples.length);
  const view = viewOf(bytes);
  const text = new TextEncoder();
  bytes.set(text.encode('RIFF'));
  view.setUint32(4, bytes.length - 8, true);
  bytes.set(text.encode('WAVEfmt '), 8);
  view.setUint32(16, 16, true); // size of the format chunk
  view.setUint16(20, 1, true); // integer PCM
  view.setUint16(22, 1, true); // channels
  view.setUint32(24, WORKING_RATE, true);
  view.setUint32(28, 2 * WORKING_RATE, true); // bytes per second
  view.setUint16(32, 2, true); // bytes per frame
  view.setUint16(34, 16, true); // bits per sample
  bytes.set(text.encode('data'), 36);
  view.setUint32(40, 2 * samples.length, true);
  for (let i = 0; i < samples.length; i++) {
    const value = Math.floor(samples[i] * 2 ** 15 + 0.5);
    view.setInt16(HEADER_BYTES + 2 * i, Math.max(-32_768, Math.min(32_767, value)), true);
  }
  return bytes;
}
