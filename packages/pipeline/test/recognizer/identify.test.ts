import {
  METHOD_NAMES,
  MemoryStore,
  Recognizer,
  WhospokeError,
  encodeWav,
} from '@whospoke/pipeline';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { confidences } from '../../src/identification/decision.js';
import { VOICES, clip, collect, joined, part, silence, take, watchedMethod } from './voices.js';

const recognizer = new Recognizer();

beforeAll(async () => {
  for (const voice of VOICES) {
    await recognizer.enroll(voice, [await take(voice), await take(voice, 2)]);
  }
});

describe('identify', () => {
  it.each(METHOD_NAMES.filter((name) => name !== 'neural'))(
    'ranks the speaker first with %s, on one and the same store',
    async (method) => {
      const other = new Recognizer({ store: recognizer.store, method });
      for (const voice of VOICES) {
        const { scores } = await other.identify(await clip(voice));
        expect(scores[0].speaker).toBe(voice);
        expect(scores).toEqual(scores.toSorted((a, b) => b.score - a.score));
      }
    },
  );

  it('names an enrolled voice, and not a stranger', async () => {
    expect(await recognizer.identify(await clip('slt'))).toMatchObject({
      status: 'recognized',
      speaker: 'slt',
    });
    expect(await recognizer.identify(await clip('kal'))).toMatchObject({
      status: 'unknown',
      speaker: null,
    });
  });

  it('moves the operating point with minConfidence', async () => {
    const result = await recognizer.identify(await clip('kal'), { minConfidence: 0 });
    expect(result).toMatchObject({ status: 'recognized', speaker: result.scores[0].speaker });
  });

  it('gives scores but no name for too little speech, and neither for none', async () => {
    const short = await recognizer.identify(part(await clip('rms'), 0, 0.8));
    expect(short).toMatchObject({ status: 'too-short', speaker: null, scores: { length: 3 } });
    for (const seconds of [0, 3]) {
      expect(await recognizer.identify(silence(seconds))).toEqual({
        status: 'no-speech',
        speaker: null,
        confidence: 0,
        speechSeconds: 0,
        scores: [],
        method: 'ubm',
      });
    }
  });

  it('keeps the confidence when fewer scores are asked for', async () => {
    const all = await recognizer.identify(await clip('awb'), { top: Infinity });
    expect(await recognizer.identify(await clip('awb'), { top: 1 })).toEqual({
      ...all,
      scores: [all.scores[0]],
    });
  });

  it('gives a stream the result of the whole file', async () => {
    const wav = encodeWav((await clip('awb')).samples);
    async function* stream() {
      for (let at = 0; at < wav.length; at += 9973) yield wav.subarray(at, at + 9973);
    }
    const [whole, streamed] = [await recognizer.identify(wav), await recognizer.identify(stream())];
    expect(streamed).toMatchObject({ speaker: 'awb', speechSeconds: whole.speechSeconds });
    expect(streamed.scores[0].score).toBeCloseTo(whole.scores[0].score, 3);
  });

  it.each([
    [{ top: 0 }, 'invalid-argument'],
    [{ top: 1.5 }, 'invalid-argument'],
    [{ minConfidence: 90 }, 'invalid-argument'],
    [{ minConfidence: NaN }, 'invalid-argument'],
    [{ speakers: ['awb', 'kal'] }, 'speaker-not-found'],
    [{ speakers: [] }, 'no-speakers'],
  ])('refuses %j', async (options, code) => {
    await expect(recognizer.identify(await clip('awb'), options)).rejects.toMatchObject({ code });
  });

  it('goes on without a person in whose speech the method finds no voice', async () => {
    const { method } = await watchedMethod();
    const store = new MemoryStore();
    await new Recognizer({ store, method }).enroll('awb', part(await take('awb'), 0, 8));
    const enroll = (recordings, shared) => {
      if (recordings[0].length > 2) return method.backEnd.enroll(recordings, shared);
      throw new WhospokeError('too-little-speech', 'No voice.');
    };
    const backEnd = { ...method.backEnd, enroll };
    const strict = new Recognizer({ store, method: { ...method, key: 'strict', backEnd } });
    await strict.enroll('slt', await take('slt'));
    expect((await strict.identify(await clip('slt'))).scores).toMatchObject([{ speaker: 'slt' }]);
    await expect(strict.verify('awb', await clip('awb'))).rejects.toMatchObject({
      code: 'too-little-speech',
    });
  });

  it('says so when nobody is enrolled', async () => {
    await expect(new Recognizer().identify(silence(1))).rejects.toMatchObject({
      code: 'no-speakers',
    });
  });
});

it('verifies the owner, with the claim as the one candidate, and rejects another', async () => {
  expect(await recognizer.verify('rms', await clip('rms'))).toMatchObject({
    status: 'recognized',
    scores: [{ speaker: 'rms' }],
  });
  expect(await recognizer.verify('rms', await clip('slt'))).toMatchObject({
    status: 'unknown',
    scores: [{ speaker: 'rms' }],
  });
});

it.each(['ubm', 'gmm'] as const)(
  '%s refuses a claim where someone else fits better',
  async (method) => {
    const twins = new Recognizer({ method });
    const audio = await clip('rms');
    await twins.enroll('rms', await take('rms'));
    expect((await twins.verify('rms', audio)).status).toBe('recognized');
    // Enrolled on the very clip, the twin is the likelier speaker of it.
    await twins.enroll('twin', [audio, await take('rms')], { force: true });
    expect((await twins.verify('rms', audio)).status).toBe('unknown');
    expect((await twins.verify('twin', audio)).status).toBe('recognized');
  },
);

it('tracks live when it is given a delay', async () => {
  const talk = joined(await clip('slt'), await clip('rms'));
  const delayed = await recognizer.track(talk, { delaySeconds: 0.3 });
  expect(delayed).toEqual(await recognizer.track(talk, { delaySeconds: 0.3, live: true }));
  expect(delayed).not.toEqual(await recognizer.track(talk));
});

it('diarizes with its own background model, whatever the method', async () => {
  const faulty = new Recognizer({ method: 'gmm', settings: { background: new Uint8Array(9) } });
  await expect(faulty.diarize(await clip('slt'))).rejects.toMatchObject({
    code: 'invalid-background',
  });
});

it('tracks the enrolled voices, from a file and live', async () => {
  const talk = joined(await clip('slt'), await clip('rms'));
  const names = (turns: readonly { speaker: string | null }[]) => [
    ...new Set(turns.flatMap(({ speaker }) => speaker ?? [])),
  ];
  expect(names((await recognizer.track(talk)).turns)).toEqual(['slt', 'rms']);
  const events = await collect(recognizer.trackLive(talk));
  expect(names(events.filter((event) => event.type === 'turn'))).toEqual(['slt', 'rms']);
  expect(events.at(-1)?.type).toBe('summary');
});

describe('confidence', () => {
  it('follows Bayes’ rule, with a prior of 1 per candidate and 1 + n/2 for a stranger', () => {
    fc.assert(
      fc.property(fc.float32Array({ min: -30, max: 30, noNaN: true, minLength: 1 }), (llrs) => {
        const joint = Array.from(llrs, Math.exp);
        const total = joint.reduce((sum, value) => sum + value, 1 + llrs.length / 2);
        confidences(llrs).forEach((value, i) => expect(value).toBeCloseTo(joint[i] / total, 5));
      }),
      { seed: 1 },
    );
  });

  it('survives overwhelming evidence either way', () => {
    expect([...confidences(Float32Array.of(5000, -5000))]).toEqual([1, 0]);
    expect([...confidences(Float32Array.of(-5000))]).toEqual([0]);
  });
});
