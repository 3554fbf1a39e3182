import { fbank } from '@whospoke/dsp';
import { columnMoments, dot } from '@whospoke/models';
import {
  MemoryStore,
  Recognizer,
  WORKING_RATE,
  embeddingMethod,
  loadMethod,
} from '@whospoke/pipeline';
import { openRecognizer, pinConfig } from '@whospoke/pipeline/node';
import { resampled, statisticsOf } from '@whospoke/pipeline/training';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { folderWith, toyEmbedding } from '../networks/support.js';
import { VOICES, audioOf, clip, joined, silence, take } from '../recognizer/voices.js';

/** The long-term spectrum, which tells the demo's voices apart. It notes what it is given. */
async function spectral(id = 'v1') {
  const heard: Float32Array[] = [];
  const embed = (samples) => {
    heard.push(samples);
    const { mean } = columnMoments(fbank(samples));
    return mean.slice(1).map((value, i) => value - mean[i]);
  };
  const method = await embeddingMethod('spectral', { id, embed });
  const secondsHeard = () =>
    heard.splice(0).reduce((sum, { length }) => sum + length / WORKING_RATE, 0);
  return { method, heard, secondsHeard };
}

async function storeOfVoices() {
  const recognizer = new Recognizer();
  for (const voice of VOICES) await recognizer.enroll(voice, await take(voice));
  return recognizer.store;
}

const store = await storeOfVoices();

describe('a method around an embedder', () => {
  it('works on a store that another method filled, and names itself', async () => {
    const recognizer = new Recognizer({ store, ...(await spectral()) });
    for (const voice of VOICES) {
      expect(await recognizer.identify(await clip(voice), { top: 1 })).toMatchObject({
        method: 'spectral',
        scores: [{ speaker: voice }],
      });
    }
  });

  it('normalises each score by the other candidates alone', async () => {
    const { method } = await spectral();
    const recognizer = new Recognizer({ store, method });
    const { statistics } = await statisticsOf(method, [(await clip('rms')).samples], 'test');
    const scoresOf = async (names) => (await recognizer.candidates(names)).scorer.score(statistics);
    const all = await scoresOf(VOICES);
    const alone = VOICES.map((_voice, place) => all.among([place]).scores[0]);
    expect(alone[1]).toBe((await scoresOf(['rms'])).scores[0]);
    // A lone score is the cosine less 15, and two of the eight places in the cohort are now filled.
    expect(all.scores[1]).toBeCloseTo(alone[1] - (alone[0] + alone[2]) / 8, 3);
  });

  it('embeds no long pause, and a sample of a long clip in short pieces', async () => {
    const { method, heard, secondsHeard } = await spectral();
    const audio = await clip('awb');
    await statisticsOf(method, [joined(silence(20), audio, silence(20)).samples], 'test');
    expect(secondsHeard()).toBeLessThan(audio.samples.length / WORKING_RATE + 0.7);
    const long = await statisticsOf(method, new Array(40).fill(audio.samples), 'test');
    expect(long.seconds).toBeGreaterThan(150);
    expect(Math.max(...heard.map(({ length }) => length))).toBeLessThanOrEqual(6 * WORKING_RATE);
    expect(secondsHeard()).toBeLessThan(35);
  });

  it('samples the end of a long clip as much as its start', async () => {
    const recognizer = new Recognizer({ store, ...(await spectral()) });
    const [awb, slt] = [await clip('awb'), await clip('slt')];
    const winner = async (...runs) => {
      const audio = joined(...runs.flatMap(([voice, times]) => new Array(times).fill(voice)));
      return (await recognizer.identify(audio, { speakers: ['awb', 'slt'] })).scores[0].speaker;
    };
    expect(await winner([awb, 8], [slt, 32])).toBe('slt');
    expect(await winner([awb, 32], [slt, 8])).toBe('awb');
  });

  it('finds the same segments however the audio is cut', async () => {
    const { method } = await spectral();
    const { samples } = joined(silence(1), await clip('slt'), silence(1), await clip('slt'));
    const segmentsOf = async (cuts) => {
      const chunks = [0, ...cuts].map((start, i) => samples.subarray(start, cuts[i]));
      const found = [];
      for await (const { frames, ...times } of method.segmenter.segments(chunks)) {
        found.push({ ...times, energy: dot(frames.data, frames.data) });
      }
      return found;
    };
    const whole = await segmentsOf([]);
    expect(whole[0].start).toBeGreaterThan(0.7);
    await fc.assert(
      fc.asyncProperty(fc.array(fc.nat(samples.length), { maxLength: 30 }), async (cuts) => {
        expect(await segmentsOf(cuts.sort((a, b) => a - b))).toEqual(whole);
      }),
      { seed: 1, numRuns: 15 },
    );
  });

  it('makes a telephone copy only of wideband speech, and only at enrolment', async () => {
    const { method, secondsHeard } = await spectral();
    const { samples } = await clip('rms');
    const narrow = resampled(resampled(samples, WORKING_RATE, 8000), 8000, WORKING_RATE);
    const cost = async (audio, purpose) => (
      await statisticsOf(method, [audio], purpose),
      secondsHeard()
    );
    expect(await cost(samples, 'enrollment')).toBeCloseTo(2 * (await cost(samples, 'test')));
    expect(await cost(narrow, 'enrollment')).toBe(await cost(narrow, 'test'));
  });

  it('reports a rebuild, keeps what it did before an abort, and does the rest later', async () => {
    const { method } = await spectral('v2');
    const stop = new AbortController();
    const first = new Recognizer({
      store,
      method,
      onRebuild: ({ done }) => done === 2 && stop.abort(),
    });
    await expect(first.identify(silence(1), { signal: stop.signal })).rejects.toThrow('abort');
    const steps = [];
    const onRebuild = ({ done, total }) => steps.push(`${done}/${total}`);
    for (let run = 0; run < 2; run++) {
      await new Recognizer({ store, method, onRebuild }).candidates();
    }
    expect(steps).toEqual(['0/1', '1/1']);
  });

  it.each([[[]], [[NaN]], [undefined]])('refuses an embedder that gives %j', async (vector) => {
    const method = await embeddingMethod('bad', { id: '1', embed: () => vector });
    const recognizer = new Recognizer({ store: new MemoryStore(), method });
    await expect(recognizer.enroll('awb', await take('awb'))).rejects.toMatchObject({
      code: 'invalid-model',
    });
  });
});

it.each([
  ['ubm', () => loadMethod('ubm')],
  ['an embedder', async () => (await spectral()).method],
])('%s gives a saved embedding the LLR that identify gives its speech', async (_name, load) => {
  const method = await load();
  const { models, scorer } = await new Recognizer({ store, method }).candidates(['rms']);
  const { samples } = await clip('rms');
  const narrow = audioOf(resampled(resampled(samples, WORKING_RATE, 8000), 8000, WORKING_RATE));
  const { statistics } = await statisticsOf(method, [narrow.samples], 'test');
  const test = method.space.embed(statistics);
  const enrolled = method.space.embedModel(models[0], test.band);
  const llr = method.space.llr(dot(test.vector, enrolled.vector), test, enrolled);
  expect(llr).toBeCloseTo(scorer.score(statistics).llrs[0], 0);
});

describe('the default method', () => {
  async function pinned(config, use = { timelines: false }) {
    const warnings = [];
    const { method } = await pinConfig(
      { ...config, onWarning: (text) => warnings.push(text) },
      use,
    );
    return { method, warnings };
  }
  const models = folderWith({ 'embedding.onnx': toyEmbedding() });

  it('is neural with its network, and ubm with a background model or with none', async () => {
    expect(await pinned({ models })).toEqual({ method: 'neural', warnings: [] });
    const settings = { background: new Uint8Array(1) };
    expect(await pinned({ models, settings })).toEqual({ method: 'ubm', warnings: [] });
    expect(await pinned({ models: 'none' })).toEqual({ method: 'ubm', warnings: [] });
    expect((await new Recognizer().method()).name).toBe('ubm');
  });

  it('falls back with one warning that gives the cause, unless neural was asked for', async () => {
    expect(await pinned({ models: folderWith() })).toEqual({
      method: 'ubm',
      warnings: [expect.stringMatching(/^Using the less accurate ubm method.*embedding\.onnx/)],
    });
    const recognizer = await openRecognizer({ models: folderWith(), method: 'neural' });
    await expect(recognizer.enroll('awb', await take('awb'))).rejects.toMatchObject({
      code: 'models-unavailable',
    });
  });

  it('refuses a setting that it does not read', async () => {
    await expect(pinned({ models, settings: { components: 8 } })).rejects.toMatchObject({
      code: 'invalid-argument',
    });
  });
});
