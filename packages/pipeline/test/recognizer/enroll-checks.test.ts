import { MemoryStore, Recognizer, WORKING_RATE, loadAudio, loadMethod } from '@whospoke/pipeline';
import { describe, expect, it } from 'vitest';
import { audioOf, clip, joined, part, silence, take } from './voices.js';

const labelled = async (voice: string, number = 1) => ({
  audio: await take(voice, number),
  label: `${voice}-${number}`,
});
const refusal = (code: string, ...parts: string[]) => ({
  code,
  message: expect.stringMatching(parts.join('.*')),
});
const namesIn = async ({ store }: Recognizer) => (await store.list()).map(({ speaker }) => speaker);

/** At 8 kHz and 8 bits, quieter, and late by a fraction of a frame. */
async function degraded({ samples }: { samples: Float32Array }) {
  const half = await loadAudio({ samples: samples.subarray(53), sampleRate: 2 * WORKING_RATE });
  return { samples: half.map((x) => Math.round(100 * x) / 256), sampleRate: WORKING_RATE / 2 };
}

describe.each(['ubm', 'gmm', 'markov'] as const)('with %s', (method) => {
  it("another person's files are not added to a name, unless forced", async () => {
    const recognizer = new Recognizer({ method });
    await recognizer.enroll('Owner', await take('awb'));
    const others = [await labelled('slt'), await labelled('slt', 2)];
    await expect(recognizer.enroll('Owner', others)).rejects.toMatchObject(
      refusal('different-voice', 'slt-1', '"Owner"', 'slt-2'),
    );
    expect(await recognizer.enroll('Owner', [others[0], await take('awb', 2)])).toMatchObject({
      added: 1,
      failures: [{ index: 0, error: { code: 'different-voice' } }],
    });
    expect((await recognizer.enroll('Owner', others, { force: true })).added).toBe(2);
  });

  it('a voice gets no second name, for as long as it has one', async () => {
    const recognizer = new Recognizer({ method });
    await recognizer.enroll('slt', await take('slt'));
    await recognizer.enroll('rms', await take('rms'));
    await expect(recognizer.enroll('double', await labelled('slt', 2))).rejects.toMatchObject(
      refusal('voice-already-enrolled', 'slt-2', '"slt"'),
    );
    await recognizer.store.remove('slt');
    await recognizer.enroll('double', await take('slt', 2));
    expect(await namesIn(recognizer)).toEqual(['double', 'rms']);
  });
});

it.each([0, 1, 2])("a stray file is found at place %d among a new person's own", async (place) => {
  const clips = [await take('rms'), await take('rms', 2)].toSpliced(place, 0, await take('slt'));
  expect(await new Recognizer().enroll('rms', clips)).toMatchObject({
    added: 2,
    failures: [{ index: place, error: { code: 'different-voice' } }],
  });
});

it('the same person gets in over a telephone', async () => {
  const recognizer = new Recognizer();
  await recognizer.enroll('awb', await take('awb'));
  expect((await recognizer.enroll('awb', await degraded(await take('awb', 2)))).added).toBe(1);
});

it('a lossy copy counts once, in one call or in two', async () => {
  const recognizer = new Recognizer();
  const [audio, copy] = [await take('slt'), await degraded(await take('slt'))];
  const { added, recordings, speechSeconds } = await recognizer.enroll('slt', [audio, copy]);
  expect([added, recordings[1]]).toMatchObject([1, { id: recordings[0].id, added: false }]);
  expect(await recognizer.enroll('slt', copy)).toMatchObject({ added: 0, speechSeconds });
});

it('of two recognizers that race to name one voice, one is refused', async () => {
  const store = new MemoryStore();
  const audio = await take('rms');
  const results = await Promise.allSettled(
    ['one', 'two'].map((name) => new Recognizer({ store }).enroll(name, audio)),
  );
  expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  expect(await store.list()).toHaveLength(1);
});

it('`compare: false` lets a second name in, and still checks its files', async () => {
  const recognizer = new Recognizer();
  await recognizer.enroll('slt', await take('slt'));
  const clips = [await take('slt', 2), await clip('slt'), await take('rms')];
  expect(await recognizer.enroll('double', clips, { compare: false })).toMatchObject({
    added: 2,
    failures: [{ index: 2 }],
  });
});

it('a long run of newcomers does not put everyone in a scorer each time', async () => {
  const ubm = await loadMethod('ubm');
  let scored = 0;
  const scorer = (models) => ((scored += models.length), ubm.backEnd.scorer(models));
  const recognizer = new Recognizer({ method: { ...ubm, backEnd: { ...ubm.backEnd, scorer } } });
  const prepared = await recognizer.prepareEnrollment('rms', await take('rms'), { force: true });
  await recognizer.enroll('slt', await take('slt'));
  const double = await recognizer.prepareEnrollment('double', await take('slt'));
  for (let i = 0; i < 110; i++) {
    await recognizer.commitEnrollment({ ...prepared, enrollee: { speaker: `rms ${i}` } });
    await expect(recognizer.commitEnrollment(double)).rejects.toThrow('"slt"');
  }
  expect(scored).toBeLessThan(111 * 26);
  await recognizer.store.remove('slt');
  expect((await recognizer.commitEnrollment(double)).added).toBe(1);
});

describe('a file with two people', () => {
  const timesIn = (message: string) =>
    [...message.matchAll(/(\d+):(\d+\.\d)/g)].map(([, minutes, rest]) => 60 * +minutes + +rest);

  it("is refused, with each voice's times on the file's clock", async () => {
    const [first, second] = [part(await take('rms'), 0, 10), part(await take('slt'), 0, 10)];
    const audio = joined(silence(60), first, silence(30), second);
    const recognizer = new Recognizer();
    const error = await recognizer
      .enroll('both', audio, { label: 'talk', start: 20 })
      .catch((e) => e);
    expect(error).toMatchObject(refusal('several-voices', '^talk holds 2 voices'));
    expect(timesIn(error.message)).toEqual(
      [60, 70, 100, 110].map((time) => expect.closeTo(time, -0.3)),
    );
    expect((await recognizer.enroll('rms', audio, { end: 80 })).added).toBe(1);
    expect((await recognizer.enroll('both', audio, { force: true })).added).toBe(1);
  });

  it('is refused when they talk at once on two channels, and a channel can be enrolled', async () => {
    const [left, right] = [part(await take('rms'), 0, 10), part(await take('slt'), 0, 10)];
    const call = { ...left, samples: [left.samples, right.samples.map((x) => x / 10)] };
    const recognizer = new Recognizer();
    await expect(recognizer.enroll('both', call)).rejects.toMatchObject(
      refusal('several-voices', 'channel 1 at 0:00', 'channel 2 at 0:00'),
    );
    await recognizer.enroll('slt', call, { channel: 2 });
    expect((await recognizer.identify(await clip('slt'))).speaker).toBe('slt');
  });

  it('is not one person in stereo, or beside a silent channel', async () => {
    const { samples } = await take('awb');
    const late = joined(silence(0.3), audioOf(samples)).samples.subarray(0, samples.length);
    for (const other of [samples, late, samples.map(() => 0)]) {
      const stereo = { samples: [samples, other], sampleRate: WORKING_RATE };
      expect((await new Recognizer().enroll('awb', stereo)).added).toBe(1);
    }
  });
});
