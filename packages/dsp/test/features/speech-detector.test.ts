import {
  HC_GMM_FEATURES,
  MARKOV_FEATURES,
  hopSeconds,
  SpeechMfcc,
  speechMfcc,
} from '@whospoke/dsp';
import { describe, expect, it } from 'vitest';
import { concat, mean, mix, noise, syllables, tone } from './signals.js';

const SECOND = 16_000;
const FINE = { ...HC_GMM_FEATURES, frameMs: 25, hopMs: 10, bands: 40 };

describe.each([FINE, HC_GMM_FEATURES, MARKOV_FEATURES])(
  'speech detection every $hopMs ms',
  (settings) => {
    const flagsOf = (samples: Float32Array) => speechMfcc(samples, settings).isSpeech;
    const frameAt = (seconds: number) => Math.round(seconds / hopSeconds(settings));
    const share = (flags: Uint8Array, from: number, to: number) =>
      mean(flags.subarray(frameAt(from), frameAt(to)));
    const silence = new Float32Array(SECOND);

    it('finds a voice in noise at about 10 dB, on the clock of the audio', () => {
      const flags = flagsOf(
        mix(concat(silence, syllables(2 * SECOND), silence), noise(4 * SECOND, 0.02)),
      );
      expect(Math.abs(flags.indexOf(1) - frameAt(1))).toBeLessThanOrEqual(2);
      expect(share(flags, 1, 3)).toBeGreaterThan(0.55);
      expect(share(flags, 3.1, 4)).toBe(0);
    });

    it('hears a voice that is under way at the first frame', () => {
      const flags = flagsOf(syllables(3 * SECOND));
      expect(share(flags, 0, 0.5)).toBeGreaterThan(0.7);
    });

    it('gives the same flags 48 dB down', () => {
      const loud = mix(concat(silence, syllables(SECOND, 0.5)), noise(2 * SECOND, 0.05));
      expect(flagsOf(loud.map((x) => x / 256))).toEqual(flagsOf(loud));
    });

    it('hears a voice 25 dB quieter straight after a loud one', () => {
      const flags = flagsOf(concat(syllables(SECOND, 0.5), syllables(SECOND, 0.028)));
      expect(share(flags, 1, 2)).toBeGreaterThan(0.85 * share(flags, 0, 1));
    });

    it.each([
      ['digital silence', silence],
      ['a constant', silence.map(() => 0.3)],
      ['a tone', tone(2 * SECOND, 849, 0.3)],
      ['hum', mix(mix(tone(2 * SECOND, 50), tone(2 * SECOND, 150)), noise(2 * SECOND, 0.001))],
      ['a click in noise', noise(2 * SECOND, 0.001).map((x, n) => (n === SECOND ? 1 : x))],
    ])('hears nothing in %s', (_, samples) => {
      expect(flagsOf(samples)).not.toContain(1);
    });

    it('hears nothing in faint noise, wherever digital silence interrupts it', () => {
      const parts = Array.from({ length: 12 }, (_, i) => [
        noise(9000 + 37 * i, 0.001, i),
        new Float32Array(2000),
      ]);
      expect(flagsOf(concat(silence, ...parts.flat()))).not.toContain(1);
    });

    it('takes a noise that starts up for the floor within half a second', () => {
      const flags = flagsOf(concat(noise(2 * SECOND, 0.0001), noise(2 * SECOND, 0.1)));
      expect(share(flags, 2.6, 4)).toBe(0);
    });

    it('holds frames back by 0.1 s at most, beyond their own length', () => {
      const { isSpeech } = new SpeechMfcc(settings).push(syllables(SECOND));
      expect(isSpeech.length).toBeGreaterThanOrEqual(frameAt(0.9) - 1);
    });
  },
);
