import { Random, sliceRows, stackRows } from '@whospoke/models';
import {
  loadMethod,
  Recognizer,
  WORKING_RATE,
  type MethodName,
  type MethodSettings,
} from '@whospoke/pipeline';
import { type HcGmmModel } from '@whospoke/pipeline/training';
import { beforeAll, describe, expect, it } from 'vitest';
import { enrollmentStatistics, speechOf } from '../../src/methods/speech.js';
import { audioOf, clip, joined, take, VOICES } from '../recognizer/voices.js';

const sine = (hertz: number, time: number) => Math.sin(2 * Math.PI * hertz * time);
const bursts = (time: number) => (time % 0.5 < 0.35 ? 0.3 : 0);
const random = new Random(0);

const SOUNDS: Record<string, (time: number) => number> = {
  beeps: (time) => bursts(time) * sine(440, time),
  sweep: (time) => bursts(time) * sine(100 + 150 * time, time),
  dialling: (time) =>
    bursts(time) * (sine(697 + 73 * (Math.floor(2 * time) % 3), time) + sine(1336, time)),
  hiss: (time) => (bursts(time) * random.normal()) / 3,
  melody: (time) => {
    const pitch = 130 * 2 ** (((7 * Math.floor(2 * time)) % 15) / 12);
    let sum = 0;
    for (let harmonic = 1; harmonic < 15; harmonic++) {
      sum += sine(pitch * harmonic, time) / harmonic ** 1.5;
    }
    return 0.2 * sum * Math.exp(-6 * (time % 0.5));
  },
};
const sounds = Object.values(SOUNDS).map((sound) =>
  audioOf(Float32Array.from({ length: 6 * WORKING_RATE }, (_, i) => sound(i / WORKING_RATE))),
);

async function enrolled(method: MethodName, voices: string[], settings?: MethodSettings) {
  const recognizer = new Recognizer({ method, settings });
  for (const voice of voices) {
    await recognizer.enroll(voice, [await take(voice), await take(voice, 2)]);
  }
  return recognizer;
}

describe.each<[MethodName, MethodSettings]>([
  ['gmm', {}],
  ['gmm', { covariance: 'full', components: 4 }],
  ['hc-gmm', {}],
  ['hc-gmm', { criterion: 'paper' }],
  ['markov', {}],
])('%s %j', (method, settings) => {
  let recognizer: Recognizer;
  beforeAll(async () => {
    recognizer = await enrolled(method, VOICES, settings);
  });

  it('names the enrolled, and not a stranger in a short clip or a long one', async () => {
    for (const voice of VOICES) {
      expect((await recognizer.identify(await clip(voice))).speaker).toBe(voice);
    }
    const stranger = await clip('kal');
    expect((await recognizer.identify(stranger)).status).toBe('unknown');
    expect((await recognizer.identify(joined(...Array(12).fill(stranger)))).status).toBe('unknown');
  });

  it('gives no name to tones, noise or a tune', async () => {
    for (const sound of sounds) {
      expect((await recognizer.identify(sound)).confidence).toBeLessThan(0.1);
    }
  });

  it('scores a quieter copy alike', async () => {
    const { samples } = await clip('rms');
    const [loud, quiet] = await Promise.all(
      [1, 0.2].map((gain) => recognizer.identify(audioOf(samples.map((x) => x * gain)))),
    );
    expect(quiet.scores[0].score).toBeCloseTo(loud.scores[0].score, 1);
  });

  it('scores pooled pieces as it does the whole, and its frames favour the speaker alone', async () => {
    const { method, scorer, names } = await recognizer.candidates();
    const stage = method.frontEnd.open();
    const speech = stackRows(
      [stage.push((await clip('slt')).samples), stage.finish()].map(speechOf),
    );
    const [whole, pieces] = [speech.rows, 3].map((size) => {
      const parts = Array.from({ length: Math.ceil(speech.rows / size) }, (_, i) =>
        method.extractor.statistics(sliceRows(speech, i * size, (i + 1) * size), 'test'),
      );
      return scorer.score(method.extractor.pool(parts));
    });
    expect([pieces.scores, pieces.llrs]).toEqual([whole.scores, whole.llrs]);
    const likelihoods = scorer.frameLogLikelihoods(speech);
    expect(names.filter((_, i) => likelihoods[i] > 0)).toEqual(['slt']);
  });
});

it.each<MethodName>(['gmm', 'hc-gmm', 'markov'])(
  '%s with one person enrolled names only them',
  async (method) => {
    const recognizer = await enrolled(method, ['awb']);
    for (const voice of [...VOICES, 'kal']) {
      expect((await recognizer.identify(await clip(voice))).speaker).toBe(
        voice === 'awb' ? voice : null,
      );
    }
  },
);

it("an hc-gmm model shows its size and why: the least BIC, or the paper's greatest index", async () => {
  const { samples } = await take('awb');
  const train = async (criterion: 'bic' | 'paper') => {
    const method = await loadMethod('hc-gmm', { criterion });
    return method.backEnd.enroll(
      await enrollmentStatistics(method, [samples]),
      undefined,
    ) as HcGmmModel;
  };
  const bic = await train('bic');
  expect(bic.trace).toHaveLength(32);
  expect(bic.gmm.weights).toHaveLength(bic.clusters);
  expect(bic.trace[bic.clusters - 1].bic).toBe(Math.min(...bic.trace.map((step) => step.bic)));
  const paper = await train('paper');
  expect(paper.trace).toEqual(bic.trace);
  expect(paper.trace[paper.clusters - 1].index).toBe(
    Math.max(...paper.trace.map((step) => step.index ?? 0)),
  );
});

it("a method's key follows its settings, given or not", async () => {
  const keyOf = async (settings: MethodSettings) => (await loadMethod('gmm', settings)).key;
  expect(await keyOf({ components: 16 })).toBe(await keyOf({}));
  expect(await keyOf({ components: 8 })).not.toBe(await keyOf({}));
});

it.each<[MethodName, object, string]>([
  ['gmm', { components: 0 }, 'from 1 to 256'],
  ['gmm', { covariance: 'tied' }, 'diagonal or full'],
  ['hc-gmm', { criterion: 'aic' }, 'bic or paper'],
  ['markov', { components: 8 }, 'is for gmm and hc-gmm, not markov'],
  ['gmm', { component: 8 }, 'No method has a setting "component"'],
  ['markov', { codebookSize: 1e6 }, 'from 2 to 1024'],
])('%s refuses %j', async (method, settings, hint) => {
  await expect(loadMethod(method, settings)).rejects.toMatchObject({
    code: 'invalid-argument',
    message: expect.stringContaining(hint),
  });
});

it('digital silence has no statistics to enrol', async () => {
  const method = await loadMethod('gmm');
  expect(await enrollmentStatistics(method, [new Float32Array(WORKING_RATE)])).toEqual([]);
});
