import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { HC_GMM_FEATURES, loadAudio, MARKOV_FEATURES, mfcc, speechMfcc } from '@whospoke/dsp';
import { describe, expect, it } from 'vitest';
import { largestDifference, mean, mix } from './signals.js';

const CORPUS = new URL('../../../../../shared/corpus/', import.meta.url);
const FINE = {
  ...HC_GMM_FEATURES,
  frameMs: 25,
  hopMs: 10,
  window: 'hamming',
  bands: 40,
  lowHz: 20,
  highHz: 7600,
  coefficients: 24,
} as const;

const load = (path: string) => loadAudio(readFileSync(new URL(path, CORPUS)), { end: 10 });
const voice = (speaker: string) =>
  load(`background/${speaker}/${readdirSync(new URL(`background/${speaker}`, CORPUS))[0]}`);
const power = (samples: Float32Array) => mean(samples.map((x) => x * x));

it.each([
  { settings: HC_GMM_FEATURES, length: 480, hop: 240 },
  { settings: MARKOV_FEATURES, length: 372, hop: 186 },
  { settings: FINE, length: 400, hop: 160 },
])('matches librosa on speech, in frames of $length samples', async ({ settings, length, hop }) => {
  const samples = (await voice('ls103')).subarray(0, 200 * hop);
  const script = fileURLToPath(new URL('librosa_features.py', import.meta.url));
  const input = JSON.stringify({ ...settings, length, hop, samples: [...samples] });
  const expected = JSON.parse(
    execFileSync(process.env.WHOSPOKE_TEST_PYTHON!, [script], { input, encoding: 'utf8' }),
  );
  expect(
    largestDifference(mfcc(samples, { ...settings, deltas: true }).data, expected),
  ).toBeLessThan(2e-5);
});

describe.each(['ls103', 'ls1034', 'ls116', 'so0001'])('speech detection on %s', (speaker) => {
  /** The frames within 15 dB of the loudest, which nobody would call a pause. */
  function loudFrames(samples: Float32Array) {
    const powers = Array.from({ length: Math.floor(samples.length / 160) }, (_, i) =>
      power(samples.subarray(160 * i, 160 * (i + 1))),
    );
    const least = Math.max(...powers) / 10 ** 1.5;
    return [...powers.keys()].filter((i) => powers[i] > least);
  }
  function recall(clean: Float32Array, heard: Float32Array) {
    const { isSpeech } = speechMfcc(heard, FINE);
    return mean(loudFrames(clean).map((i) => isSpeech[i]));
  }

  it('keeps the speech of a clip cut in mid-word', async () => {
    const samples = await voice(speaker);
    const start = 160 * loudFrames(samples)[20];
    const clip = samples.subarray(start, start + 48_000);
    expect(recall(clip, clip)).toBeGreaterThan(0.85);
  });

  it.each(['rain', 'helicopter', 'sea-waves'])('keeps speech under %s at 10 dB', async (kind) => {
    const [samples, noise] = await Promise.all([voice(speaker), load(`noise/${kind}.opus`)]);
    const gain = Math.sqrt(power(samples) / power(noise) / 10);
    expect(
      recall(
        samples,
        mix(
          samples,
          noise.map((x) => gain * x),
        ),
      ),
    ).toBeGreaterThan(0.9);
  });
});

it('hears little speech in rain', async () => {
  expect(mean(speechMfcc(await load('noise/rain.opus'), FINE).isSpeech)).toBeLessThan(0.1);
});
