import {
  Cepstrum,
  Deltas,
  HC_GMM_FEATURES,
  hopSeconds,
  joinRows,
  MARKOV_FEATURES,
  melFilters,
  MelSpectrogram,
  mfcc,
  runStage,
  Spectrogram,
  SpeechMfcc,
  speechMfcc,
  type MfccSettings,
} from '@whospoke/dsp';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { largestDifference, mix, noise, tone } from './signals.js';

const WIDE: MfccSettings = {
  frameMs: 25,
  hopMs: 10,
  window: 'hamming',
  bands: 41,
  lowHz: 20,
  highHz: 7600,
  coefficients: 23,
  deltas: true,
};
const anySettings = fc.constantFrom(HC_GMM_FEATURES, MARKOV_FEATURES, WIDE, { ...WIDE, hopMs: 25 });

function naivePowerSpectrum(frame: number[], size: number) {
  const mean = frame.reduce((sum, x) => sum + x) / frame.length;
  const windowed = frame.map((x, n) => (x - mean) * Math.sin((Math.PI * n) / frame.length) ** 2);
  return Array.from({ length: size / 2 + 1 }, (_, k) => {
    const part = (wave: (angle: number) => number) =>
      windowed.reduce((sum, x, n) => sum + x * wave((2 * Math.PI * k * n) / size), 0);
    return part(Math.cos) ** 2 + part(Math.sin) ** 2;
  });
}

describe('Spectrogram', () => {
  it.each([
    [25, 512],
    [16, 256],
    [3.125, 64],
  ])('matches the naive DFT on %d ms frames, mirrored at both ends', (frameMs, size) => {
    const [length, hop] = [frameMs * 16, 32];
    const samples = [...noise(length + 40).map((x) => x + 0.3)];
    const mirrored = [...samples.toReversed(), ...samples, ...samples.toReversed()];
    const expected = Array.from({ length: Math.round(samples.length / hop) }, (_, i) => {
      const start = samples.length + i * hop - (length - hop) / 2;
      return naivePowerSpectrum(mirrored.slice(start, start + length), size);
    });
    const stage = new Spectrogram({ frameMs, hopMs: 2, window: 'hann' });
    const { data } = runStage(stage, Float32Array.from(samples));
    expect(largestDifference(data, expected.flat())).toBeLessThan(1e-6);
  });

  it.each([HC_GMM_FEATURES, MARKOV_FEATURES, WIDE])(
    'keeps the clock at a $hopMs ms hop',
    (settings) => {
      const samples = new Float32Array(160_000);
      const middle = Math.round(600.5 * hopSeconds(settings) * 16_000);
      samples[middle - 50] = samples[middle + 50] = 1;
      const { rows, columns, data } = runStage(new MelSpectrogram(settings), samples);
      const levels = Array.from({ length: rows }, (_, row) => data[row * columns + 10]);
      expect(rows).toBe(Math.round(10 / hopSeconds(settings)));
      expect(levels.indexOf(Math.max(...levels))).toBe(600);
      expect(levels[599] / levels[601]).toBeCloseTo(1, 3);
    },
  );

  it('weighs its bins by the mel filters, however many and narrow those are', () => {
    const samples = noise(12_000);
    const spectra = runStage(new Spectrogram(WIDE), samples);
    for (const bands of [1, 3, 20, 203]) {
      const filters = melFilters({ ...WIDE, bands }, 512);
      const { data } = runStage(new MelSpectrogram({ ...WIDE, bands }), samples);
      expect(data).toHaveLength(spectra.rows * bands);
      data.forEach((power, at) => {
        const [spectrum, filter] = [Math.floor(at / bands), at % bands].map((row) => row * 257);
        let sum = 0;
        for (let bin = 0; bin < 257; bin++) {
          sum += spectra.data[spectrum + bin] * filters.data[filter + bin];
        }
        expect(Math.abs(power - sum)).toBeLessThanOrEqual(1e-5 * sum);
      });
    }
  });
});

it('takes the cepstrum of the textbook for any number of bands', () => {
  const powers = fc.array(fc.double({ min: -20, max: 20, noNaN: true }), {
    minLength: 1,
    maxLength: 64,
    size: 'max',
  });
  fc.assert(
    fc.property(powers, fc.nat(), (logs, pick) => {
      const bands = logs.length;
      const coefficients = 1 + (pick % bands);
      const expected = Array.from(
        { length: coefficients },
        (_, k) =>
          Math.sqrt((k ? 2 : 1) / bands) *
          logs.reduce((sum, x, n) => sum + x * Math.cos((Math.PI * k * (n + 0.5)) / bands), 0),
      );
      const row = { rows: 1, columns: bands, data: Float32Array.from(logs, Math.exp) };
      const { data } = new Cepstrum({ bands, coefficients }).push(row);
      expect(largestDifference(data, expected)).toBeLessThan(1e-5);
    }),
    { seed: 1 },
  );
});

it('appends the slope of a ramp, flattened at the ends', () => {
  const ramp = { rows: 6, columns: 1, data: Float32Array.of(0, 10, 20, 30, 40, 50) };
  expect([...runStage(new Deltas(1), ramp).data]).toEqual([
    0, 5, 10, 8, 20, 10, 30, 10, 40, 8, 50, 5,
  ]);
});

describe('MFCCs', () => {
  it('do not depend on how the audio is cut, nor do the speech flags', () => {
    const bursts = noise(12_000).map((x, n) => x * (n % 4000 < 2000 ? 1 : 0.01));
    const cuts = fc.array(fc.oneof(fc.nat(3), fc.nat(600), fc.nat(5000)), { maxLength: 30 });
    fc.assert(
      fc.property(anySettings, cuts, (settings, sizes) => {
        const stage = new SpeechMfcc(settings);
        let end = 0;
        const parts = sizes.map((size) => {
          const chunk = bursts.slice(end, (end += size));
          const part = stage.push(chunk);
          chunk.fill(NaN);
          return part;
        });
        parts.push(stage.finish());
        const whole = bursts.subarray(0, end);
        const { data } = joinRows(parts.map((part) => part.features));
        expect(largestDifference(data, mfcc(whole, settings).data)).toBe(0);
        expect(parts.flatMap((part) => [...part.isSpeech])).toEqual([
          ...speechMfcc(whole, settings).isSpeech,
        ]);
      }),
      { seed: 2 },
    );
  });

  it('are finite for silence, constants, extremes and audio of a frame or less', () => {
    const level = fc.constantFrom(0, 1e-30, 1, -1, 32768);
    fc.assert(
      fc.property(anySettings, fc.nat(700), level, level, (settings, length, offset, amplitude) => {
        const { rows, data } = mfcc(
          noise(length, amplitude).map((x) => x + offset),
          settings,
        );
        expect(rows).toBe(Math.round(length / Math.round(settings.hopMs * 16)));
        expect(data.every(Number.isFinite)).toBe(true);
      }),
      { seed: 3, numRuns: 300 },
    );
  });

  it('change in c0 alone with loudness, and not at all with a DC offset', () => {
    const samples = mix(noise(4000), tone(4000, 440));
    const plain = mfcc(samples, HC_GMM_FEATURES).data;
    const altered = mfcc(
      samples.map((x) => 2 * x + 0.2),
      HC_GMM_FEATURES,
    ).data;
    const expected = plain.map((c, i) => c + (i % 20 === 0 ? Math.sqrt(20) * Math.log(4) : 0));
    expect(largestDifference(altered, expected)).toBeLessThan(1e-4);
  });

  it.each([{ hopMs: 0 }, { hopMs: 26 }, { frameMs: NaN }, { lowHz: 9000 }, { coefficients: 42 }])(
    'refuse the setting %o',
    (fault) => expect(() => mfcc(noise(400), { ...WIDE, ...fault })).toThrow(RangeError),
  );
});
