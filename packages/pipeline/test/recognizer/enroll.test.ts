import { LIMITS, METHOD_NAMES, Recognizer, SpeechMeter, WORKING_RATE } from '@whospoke/pipeline';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { packSpeech, unpackSpeech } from '../../src/store/speech.js';
import { audioOf, joined, part, silence, take, watchedMethod } from './voices.js';

/** Spares the checks of the voice. */
const FORCE = { force: true };
const quick = async () => new Recognizer(await watchedMethod());
const codes = ({ warnings }: { warnings: readonly { code: string }[] }) =>
  warnings.map(({ code }) => code);
const changed = ({ samples }: { samples: Float32Array }, change: (sample: number) => number) =>
  audioOf(samples.map(change));

describe('enrolment guides', () => {
  it('counts the speech so far, as the meter does, and the speech still wanted', async () => {
    const recognizer = await quick();
    const meter = new SpeechMeter();
    meter.push((await take('awb')).samples);
    meter.finish();
    const first = await recognizer.enroll('awb', await take('awb'));
    expect(first).toMatchObject({
      added: 1,
      warnings: [],
      wantedSeconds: Math.ceil(20 - first.speechSeconds),
    });
    expect(first.speechSeconds).toBeCloseTo(meter.seconds, 1);
    expect(first.speechSeconds).toBeGreaterThan(10);
    expect(await recognizer.enroll('awb', await take('awb', 2))).toMatchObject({
      added: 1,
      wantedSeconds: 0,
    });
  });

  it('refuses silence and less than 5 s, and stores nothing', async () => {
    const recognizer = await quick();
    for (const audio of [silence(30), part(await take('awb'), 0, 4)]) {
      await expect(recognizer.enroll('awb', audio)).rejects.toMatchObject({
        code: 'too-little-speech',
      });
    }
    expect(await recognizer.store.list()).toEqual([]);
  });

  it('counts short clips together, and goes on past a bad one', async () => {
    const audio = await take('rms');
    const clips = [0, 2, 4, 6, 8].map((start) => part(audio, start, start + 2));
    const bad = {
      audio: new TextEncoder().encode('These are words, and no audio.'),
      label: 'notes',
    };
    expect(await (await quick()).enroll('rms', [bad, ...clips])).toMatchObject({
      added: 5,
      failures: [{ index: 0, label: 'notes', error: { code: 'not-audio' } }],
    });
  });

  it('warns of clipping', async () => {
    const loud = changed(await take('rms'), (sample) => Math.max(-1, Math.min(1, 10 * sample)));
    expect(codes(await (await quick()).enroll('rms', loud))).toEqual(['clipped']);
  });

  it('warns of noise, once for all recordings', async () => {
    let seed = 1;
    const hiss = (sample: number) =>
      sample + 0.12 * ((seed = (seed * 16807) % 2147483647) / 2147483647 - 0.5);
    const clips = [changed(await take('rms'), hiss), changed(await take('rms', 2), hiss)];
    const { warnings } = await (await quick()).enroll('rms', clips);
    expect(warnings).toEqual([{ code: 'noisy', message: expect.stringContaining('2 recordings') }]);
  });
});

describe('what passes for speech', () => {
  const signal = (seconds: number, at: (time: number) => number) =>
    audioOf(new Float32Array(seconds * WORKING_RATE).map((_, i) => at(i / WORKING_RATE)));
  const sine = (hz: number, time: number) => Math.sin(2 * Math.PI * hz * time);
  const harmonics = (hz: number, time: number) =>
    [1, 2, 3, 4, 5].reduce((sum, k) => sum + sine(k * hz, time) / k ** 2, 0);
  const struck = (time: number, every: number, fade: number) =>
    Math.exp(-fade * (time % every)) / 4;
  let [seed, once, twice] = [1, 0, 0];
  const white = () => (seed = (seed * 16807) % 2147483647) / 2147483647 - 0.5;
  const rumble = () => (twice = 0.96 * twice + (once = 0.97 * once + white())) / 400;

  it.each<[string, (sample: number, time: number) => number]>([
    ['over 50 Hz hum', (sample, time) => sample / 2 + 0.25 * harmonics(50, time)],
    ['over 60 Hz hum', (sample, time) => sample / 2 + 0.25 * harmonics(60, time)],
    ['with an offset', (sample) => sample / 4 + 0.5],
    ['over rumble', (sample) => sample / 2 + rumble()],
    ['30 dB down in 16 bits', (sample) => Math.round(sample * 1000) / 2 ** 15],
  ])('speech %s is enrolled, and known again', async (_name, change) => {
    const { samples } = await take('rms');
    const recognizer = new Recognizer();
    await recognizer.enroll('slt', await take('slt'));
    const changed = audioOf(samples.map((sample, i) => change(sample, i / WORKING_RATE)));
    expect((await recognizer.enroll('rms', changed)).speechSeconds).toBeGreaterThan(9);
    expect((await recognizer.identify(await take('rms', 2))).speaker).toBe('rms');
  });

  it.each<[string, (time: number) => number]>([
    ['ticking', (time) => white() * struck(time, 0.25, 90)],
    ['knocking', (time) => (sine(180, time) + sine(430, time)) * struck(time, 0.35, 25)],
    ['beeping', (time) => (time % 0.5 < 0.3 ? sine(1000, time) / 4 : 0)],
    ['a pulsed buzz', (time) => (((110 * time) % 1) - 0.5) * sine(2, time) ** 2],
    [
      'a tune',
      (time) => harmonics(220 * 1.5 ** (Math.floor(3 * time) % 4), time) * struck(time, 1 / 3, 5),
    ],
  ])('%s is neither counted nor enrolled', async (_name, sound) => {
    const audio = signal(20, (time) => sound(time) + white() / 1000);
    const meter = new SpeechMeter();
    meter.push(audio.samples);
    expect(meter.seconds).toBeLessThan(0.5);
    await expect(new Recognizer().enroll('sound', audio)).rejects.toMatchObject({
      message: expect.stringContaining('No speech'),
    });
  });
});

describe('the speech that is kept', () => {
  async function kept(...[clips, options]: [Parameters<Recognizer['enroll']>[1], object?]) {
    const recognizer = await quick();
    const { recordings } = await recognizer.enroll('awb', clips, options);
    return recognizer.store.audio('awb', recordings[0].id);
  }

  it('is the same for every method', async () => {
    const audio = await take('awb');
    const results = await Promise.all(
      METHOD_NAMES.filter((name) => name !== 'neural').map((method) =>
        new Recognizer({ method }).enroll('awb', audio),
      ),
    );
    expect(new Set(results.map(({ recordings }) => recordings[0].id)).size).toBe(1);
  });

  it('has short pauses whole, and long ones cut to a margin on each side', async () => {
    const audio = await take('awb');
    const seconds = async (pause: number) =>
      (await kept(joined(part(audio, 0, 4), silence(pause), part(audio, 4, 8)))).length /
      WORKING_RATE;
    expect((await seconds(0.5)) - (await seconds(0))).toBeCloseTo(0.5, 1);
    expect((await seconds(60)) - (await seconds(0))).toBeCloseTo(0.8, 0);
  });

  it.each([2 ** -10, 2 ** 6])('loses nothing at %d times the level', async (gain) => {
    const audio = await take('awb');
    const [usual, scaled] = [
      await kept(audio),
      await kept(changed(audio, (sample) => gain * sample)),
    ];
    expect(Buffer.from(scaled.buffer).equals(Buffer.from(usual.buffer))).toBe(true);
  });

  it('does not depend on how a stream is cut', async () => {
    const audio = await take('awb');
    const { samples } = joined(silence(2), part(audio, 0, 4), silence(3), part(audio, 4, 8));
    const whole = Buffer.from((await kept(audioOf(samples))).buffer);
    const bytes = new Uint8Array(samples.buffer);
    await fc.assert(
      fc.asyncProperty(fc.integer({ min: 500, max: 200_000 }), async (size) => {
        async function* pcm() {
          for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
        }
        const streamed = await kept({ pcm: pcm(), sampleRate: WORKING_RATE, encoding: 'f32le' });
        expect(whole.equals(Buffer.from(streamed.buffer))).toBe(true);
      }),
      { seed: 2, numRuns: 6 },
    );
  });

  it('can be ranges of a recording, in any order and overlapping', async () => {
    const audio = await take('awb');
    const ranges = [
      { start: 9, end: 13 },
      { start: 1, end: 4 },
      { start: 3, end: 5 },
    ];
    const expected = await kept(joined(part(audio, 1, 5), part(audio, 9, 13)));
    expect(
      Buffer.from((await kept(audio, { ranges })).buffer).equals(Buffer.from(expected.buffer)),
    ).toBe(true);
    await expect(kept(audio, { ranges: [{ start: 5, end: 2 }] })).rejects.toMatchObject({
      code: 'invalid-argument',
    });
  });

  it('stops at the limit, even for a stream that never ends', async () => {
    const bytes = new Uint8Array((await take('awb')).samples.slice().buffer);
    async function* pcm() {
      for (;;) yield bytes;
    }
    // With a part in common, markov trains nothing at enrolment, which keeps this quick.
    const recognizer = new Recognizer({ method: 'markov' });
    const endless = { pcm: pcm(), sampleRate: WORKING_RATE, encoding: 'f32le' };
    const result = await recognizer.enroll('awb', endless, FORCE);
    expect(codes(result)).toEqual(['truncated']);
    const samples = await recognizer.store.audio('awb', result.recordings[0].id);
    expect(samples.length).toBe(LIMITS.speechSecondsPerSpeaker * WORKING_RATE);
    await expect(recognizer.enroll('awb', await take('awb', 2), FORCE)).rejects.toMatchObject({
      code: 'limit-exceeded',
    });
  });

  it('fills the room that is left from a recording that is too long for it', async () => {
    const recognizer = new Recognizer({ method: 'markov' });
    const long = joined(...new Array(130).fill(await take('awb', 2)));
    const result = await recognizer.enroll('awb', [await take('awb'), long], FORCE);
    expect([result.added, codes(result)]).toEqual([2, ['truncated']]);
    const kept = await Promise.all(
      result.recordings.map(({ id }) => recognizer.store.audio('awb', id)),
    );
    const seconds = (kept[0].length + kept[1].length) / WORKING_RATE;
    expect(Math.ceil(seconds)).toBe(LIMITS.speechSecondsPerSpeaker);
  });

  it('names a bad clip when the good ones are too short', async () => {
    const clips = [part(await take('awb'), 0, 3), { audio: new Uint8Array(99), label: 'b.wav' }];
    await expect((await quick()).enroll('awb', clips)).rejects.toMatchObject({
      code: 'not-audio',
      message: expect.stringMatching(/needs 5 s.* b\.wav was left out: This is not audio/),
    });
  });

  it('is nothing after an abort', async () => {
    const recognizer = await quick();
    const controller = new AbortController();
    const onProgress = (fraction: number) => fraction > 0.5 && controller.abort();
    const clips = [await take('awb'), await take('awb', 2)];
    await expect(
      recognizer.enroll('awb', clips, { signal: controller.signal, onProgress }),
    ).rejects.toMatchObject({ name: 'AbortError' });
    expect(await recognizer.store.list()).toEqual([]);
  });
});

describe('packing long speech', () => {
  const length = 130 * WORKING_RATE;
  /** It grows louder, so that each minute has a higher peak than the one before. */
  const swelling = Float32Array.from({ length }, (_, i) => (i / length) ** 2 * Math.sin(i));
  const cut = (samples: Float32Array, size: number) =>
    Array.from({ length: Math.ceil(length / size) }, (_, i) =>
      samples.subarray(i * size, (i + 1) * size),
    );

  it('loses nothing of 16-bit audio', async () => {
    const samples = swelling.map((sample) => Math.round(sample * 30_000) / 2 ** 15);
    const unpacked = unpackSpeech(await packSpeech([samples]));
    expect(unpacked.length).toBe(length);
    expect(unpacked.every((sample, i) => sample === samples[i])).toBe(true);
  });

  it('gives one id, however the audio is cut', async () => {
    const packed = [length, 999, 60 * WORKING_RATE].map((size) => packSpeech(cut(swelling, size)));
    expect(new Set((await Promise.all(packed)).map(({ id }) => id)).size).toBe(1);
  });
});
