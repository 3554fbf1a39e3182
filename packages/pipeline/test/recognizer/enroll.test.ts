import { LIMITS, METHOD_NAMES, Recognizer, SpeechMeter, WORKING_RATE } from '@whospoke/pipeline';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { audioOf, clip, joined, part, silence, take, watchedMethod } from './voices.js';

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

  it('warns of a voice that is enrolled under another name, for as long as it is', async () => {
    const recognizer = new Recognizer();
    await recognizer.enroll('slt', await take('slt'));
    expect(codes(await recognizer.enroll('rms', await take('rms')))).toEqual([]);
    const { warnings } = await recognizer.enroll('double', await take('slt', 2));
    expect(warnings).toEqual([{ code: 'sounds-like', message: expect.stringContaining('"slt"') }]);
    await recognizer.store.remove('slt');
    expect(codes(await recognizer.enroll('double', await clip('slt')))).toEqual([]);
  });

  it('compares a long run of newcomers without putting everyone in a scorer each time', async () => {
    const { method, counts } = await watchedMethod();
    const recognizer = new Recognizer({ method });
    const audio = await take('rms');
    await recognizer.enroll('slt', await take('slt'));
    for (let i = 0; i < 110; i++) {
      await recognizer.enroll(`rms ${i}`, part(audio, i / 50, i / 50 + 7));
    }
    expect(counts.trained).toBe(111);
    expect(counts.scored).toBeLessThan(111 * 26);
    expect((await recognizer.enroll('double', await take('slt'))).warnings[0].message).toContain(
      '"slt"',
    );
    await recognizer.store.remove('slt');
    await recognizer.store.remove('double');
    expect(codes(await recognizer.enroll('slt again', await take('slt')))).toEqual([]);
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
    const result = await recognizer.enroll('awb', {
      pcm: pcm(),
      sampleRate: WORKING_RATE,
      encoding: 'f32le',
    });
    expect(codes(result)).toEqual(['truncated']);
    const samples = await recognizer.store.audio('awb', result.recordings[0].id);
    expect(samples.length).toBe(LIMITS.speechSecondsPerSpeaker * WORKING_RATE);
    await expect(recognizer.enroll('awb', await take('awb', 2))).rejects.toMatchObject({
      code: 'limit-exceeded',
    });
  });

  it('fills the room that is left from a recording that is too long for it', async () => {
    const recognizer = new Recognizer({ method: 'markov' });
    const long = joined(...new Array(130).fill(await take('awb', 2)));
    const result = await recognizer.enroll('awb', [await take('awb'), long]);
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
