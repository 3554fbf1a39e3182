import { setTimeout } from 'node:timers/promises';
import {
  METHOD_NAMES,
  WORKING_RATE,
  Recognizer,
  type Timeline,
  type TrackEvent,
  type TrackOptions,
} from '@whospoke/pipeline';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { clip, joined, part, silence, take } from '../recognizer/voices.js';
import { enrolled, orderOf, secondsOf, speakerAt, turnAt } from './talks.js';

const stretch = async (voice: string, from = 1) => part(await take(voice, 2), from, from + 4);
/** Changes in mid-sentence at 4 and 8 s, and silence from 12 to 17 s. */
const talk = joined(
  await stretch('awb'),
  await stretch('slt'),
  await stretch('rms'),
  silence(5),
  await stretch('awb', 6),
);

/** Each event, with the seconds of audio that had been pushed when it came. */
async function stream(
  recognizer: Recognizer,
  options: TrackOptions,
  sizes: number[],
  { samples } = talk,
) {
  const tracker = await recognizer.tracker(options);
  const events: { event: TrackEvent; heard: number }[] = [];
  const reused = new Float32Array(Math.max(...sizes));
  for (let at = 0, i = 0; at < samples.length; i++) {
    const chunk = samples.subarray(at, (at += sizes[i % sizes.length]));
    reused.set(chunk);
    const heard = at / WORKING_RATE;
    events.push(
      ...(await tracker.push(reused.subarray(0, chunk.length))).map((event) => ({ event, heard })),
    );
  }
  return [...events, ...(await tracker.finish()).map((event) => ({ event, heard: Infinity }))];
}

describe.each(METHOD_NAMES.filter((name) => name !== 'neural'))('tracking with %s', (method) => {
  let recognizer: Recognizer;
  beforeAll(async () => void (recognizer = await enrolled(method)));

  it.each([false, true])(
    "finds changes without a pause, on the audio's clock (live: %s)",
    async (live) => {
      const timeline = await recognizer.track(talk, { closedSet: true, live });
      expect(timeline.duration).toBe(21);
      expect(orderOf(timeline)).toEqual(['awb', 'slt', 'rms', 'awb']);
      expect(speakerAt(timeline, 14)).toBeUndefined();
      // The paper's blocks last 0.94 s.
      const tolerance = method === 'markov' ? 0.94 : 0.3;
      for (const [speaker, start] of [
        ['slt', 4],
        ['rms', 8],
      ] as const) {
        const turn = timeline.turns.find((turn) => turn.speaker === speaker)!;
        expect(Math.abs(turn.start - start)).toBeLessThan(tolerance);
      }
    },
  );

  it('gives the same events however the audio is cut', async () => {
    const events = async (live: boolean, sizes: number[]) =>
      (await stream(recognizer, { live }, sizes)).map(({ event }) => event);
    const whole = [
      await events(false, [talk.samples.length]),
      await events(true, [talk.samples.length]),
    ];
    const sizes = fc.array(fc.nat(20_000), { maxLength: 6 }).map((sizes) => [...sizes, 77]);
    await fc.assert(
      fc.asyncProperty(fc.boolean(), sizes, async (live, sizes) => {
        expect(await events(live, sizes)).toEqual(whole[Number(live)]);
      }),
      { seed: 1, numRuns: 4 },
    );
  });

  it.each([false, true])('finds nobody in silence, or in no audio (live: %s)', async (live) => {
    for (const duration of [0, 3]) {
      const events = await stream(recognizer, { live }, [1600], silence(duration));
      expect(events.map(({ event }) => event)).toEqual([
        { type: 'summary', duration, turns: [], speakers: [], method },
      ]);
    }
  });
});

describe('tracking', () => {
  let recognizer: Recognizer;
  beforeAll(async () => void (recognizer = await enrolled()));

  it.each([0.5, 1, 2.5])(
    'announces each turn within a live delay of %d s',
    async (delaySeconds) => {
      const events = await stream(recognizer, { live: true, closedSet: true, delaySeconds }, [160]);
      const delays = events.flatMap(({ event, heard }) =>
        event.type === 'start' ? [heard - event.start] : [],
      );
      expect(delays.length).toBeGreaterThanOrEqual(4);
      expect(Math.max(...delays)).toBeLessThanOrEqual(delaySeconds + 1e-9);
    },
  );

  it('ends a live turn during the silence that follows it', async () => {
    const events = await stream(recognizer, { live: true, closedSet: true }, [160]);
    // 0.9 s of silence ends a turn. It is seen 0.25 s late, and at the next step of 0.3 s.
    const ended = events.findLast(({ event }) => event.type === 'turn' && event.speaker === 'rms');
    expect(ended?.heard).toBeLessThan(13.3);
  });

  it('sums up exactly the turns that it sent, each of which had its start', async () => {
    const events = (await stream(recognizer, { live: true }, [4000])).map(({ event }) => event);
    const summary = events.pop() as Timeline;
    const sent = (type: string) => events.filter((event) => event.type === type);
    expect(summary.turns.map((turn) => ({ type: 'turn', ...turn }))).toEqual(sent('turn'));
    expect(sent('start')).toMatchObject(
      summary.turns.map(({ id, voice, start }) => ({ id, voice, start })),
    );
  });

  it('says when a voice gets its name, which its later turns carry', async () => {
    const events = (await stream(recognizer, { live: true }, [4000])).map(({ event }) => event);
    const first = events.filter((event) => 'voice' in event && event.voice === 'v1');
    const named = first.findIndex(({ type }) => type === 'named');
    expect(first[0]).toMatchObject({ type: 'start', speaker: null });
    expect(first[named]).toEqual({ type: 'named', voice: 'v1', speaker: 'awb' });
    expect(first.slice(-2)).toMatchObject([
      { type: 'start', speaker: 'awb' },
      { type: 'turn', speaker: 'awb' },
    ]);
  });

  it('tells voices apart live with nobody enrolled', async () => {
    const timeline = await new Recognizer().track(talk, { live: true });
    const voiceAt = (time: number) => turnAt(timeline, time)?.voice;
    expect([2, 6, 10, 19].map(voiceAt)).toEqual(['v1', 'v2', 'v3', 'v1']);
    expect(timeline.speakers.map(({ speaker }) => speaker)).toEqual([null, null, null]);
  });

  it.each([{}, { speakers: ['awb', 'slt'], closedSet: true }])(
    'follows a rename and an erasure while the stream is open (%j)',
    async (options) => {
      const own = await enrolled(undefined, ['awb', 'slt']);
      const tracker = await own.tracker({ ...options, live: true });
      const round = joined(await stretch('awb'), await stretch('slt'), silence(2)).samples;
      await tracker.push(round);
      await own.store.rename('awb', 'Ada');
      await own.store.remove('slt');
      await setTimeout(1100);
      const later = await tracker.push(round);
      await tracker.finish();
      expect(later[0]).toEqual({ type: 'named', voice: 'v1', speaker: 'Ada' });
      expect(JSON.stringify(later)).not.toMatch(/awb|slt/);
      expect([2, 6, 12, 16].map((time) => speakerAt(tracker.timeline(), time))).toEqual([
        'awb',
        'slt',
        'Ada',
        null,
      ]);
    },
  );

  it.each([1, 1.5, 3])(
    'names a person in every clip of %d s where identify does',
    async (seconds) => {
      const alone = await enrolled(undefined, ['rms']);
      let recognized = 0;
      for (let from = 0; from < 10; from += 2) {
        const audio = part(await take('rms', 2), from, from + seconds);
        const { speaker } = await alone.identify(audio);
        if (speaker === null) continue;
        recognized++;
        expect(orderOf(await alone.track(audio))).toContain(speaker);
      }
      expect(recognized).toBeGreaterThan(0);
    },
  );

  it.each([false, true])("does not give a guest a neighbour's name (live: %s)", async (live) => {
    const guest = part(await clip('kal'), 0.3, 4.3);
    const audio = joined(await stretch('awb'), guest, await stretch('rms'));
    const timeline = await recognizer.track(audio, { live });
    expect([2, 4.6, 6, 7.4, 10].map((time) => speakerAt(timeline, time))).toEqual([
      'awb',
      null,
      null,
      null,
      'rms',
    ]);
  });

  it.each([false, true])('tells the one person enrolled from a guest (live: %s)', async (live) => {
    const timeline = await recognizer.track(talk, { live, speakers: ['slt'] });
    expect([2, 6, 10, 19].map((time) => speakerAt(timeline, time))).toEqual([
      null,
      'slt',
      null,
      null,
    ]);
  });

  it('knows a speaker who returns after more than a minute of a live stream', async () => {
    const others = joined(await take('rms', 2), await take('slt', 2));
    const audio = joined(await clip('awb'), ...Array(3).fill(others), await stretch('awb'));
    const timeline = await recognizer.track(audio, { live: true });
    expect(secondsOf(audio)).toBeGreaterThan(80);
    expect([2, secondsOf(audio) - 2].map((time) => speakerAt(timeline, time))).toEqual([
      'awb',
      'awb',
    ]);
  });

  it('copes with a moment of speech', async () => {
    const { turns } = await recognizer.track(part(await stretch('slt'), 0, 0.35), {
      closedSet: true,
    });
    for (const { start, end } of turns) expect(start < end && end <= 0.35).toBe(true);
    expect(turns.length).toBeLessThan(2);
  });

  it.each([0, -1, NaN, 3600])('refuses a delay of %d s', async (delaySeconds) => {
    await expect(recognizer.tracker({ live: true, delaySeconds })).rejects.toMatchObject({
      code: 'invalid-argument',
    });
  });
});

it("changes speaker only between the paper's blocks of 81 frames, for markov", async () => {
  const recognizer = await enrolled('markov');
  const block = 81 * (await recognizer.method()).frontEnd.frameSeconds;
  const { turns } = await recognizer.track(talk, { closedSet: true });
  const changes = turns.slice(1).map((turn, i) => [turns[i].end, turn.start]);
  expect(changes.length).toBeGreaterThanOrEqual(3);
  for (const [end, start] of changes) {
    expect(Math.floor((start + 0.001) / block)).toBeGreaterThan(Math.floor((end - 0.001) / block));
  }
});
