import { loadAudio, WORKING_RATE } from '@whospoke/pipeline';
import { beforeAll, describe, expect, test } from 'vitest';
import { demo, pcmOf } from './support/audio.js';
import { analyzed, keptAudio } from './support/conversations.js';
import { openLive } from './support/live.js';
import { PATIENTLY, startServer, type Server } from './support/server.js';

const [KEY, RECOGNITION_KEY] = ['the full key', 'the other key'];
const headers = { Authorization: `Bearer ${KEY}` };

let server: Server;
beforeAll(
  async () =>
    (server = await startServer([], KEY, { WHOSPOKE_RECOGNITION_KEY: RECOGNITION_KEY })).stop,
);

describe('a saved live session', () => {
  async function begin() {
    const live = await openLive(server, '?save=true&progress=true&title=Live', { headers });
    await expect.poll(() => live.messages[0]?.type, PATIENTLY).toBe('saving');
    const pcm = await pcmOf('clips/slt.opus', 'clips/awb.opus');
    live.send(pcm);
    async function expectAllKept() {
      const { conversation } = live.messages[0] as { conversation: string };
      expect(await analyzed(server, conversation)).toMatchObject({ title: 'Live', state: 'ready' });
      expect((await keptAudio(server, conversation)).subarray(-pcm.length).equals(pcm)).toBe(true);
    }
    return { ...live, seconds: pcm.length / 2 / WORKING_RATE, expectAllKept };
  }

  test('says how far it has come, and ends as a conversation', async () => {
    const live = await begin();
    const seconds = expect.closeTo(live.seconds, 2);
    expect(await live.end()).toBe(1000);
    expect(live.messages.slice(-2)).toMatchObject([
      {
        type: 'progress',
        receivedSeconds: seconds,
        processedSeconds: seconds,
        savedSeconds: seconds,
      },
      { type: 'summary' },
    ]);
    await live.expectAllKept();
  });

  test('loses nothing when the client goes without a word', async () => {
    const live = await begin();
    live.socket.close();
    await live.expectAllKept();
  });

  test('is told of a shutdown, and loses nothing that was on its way', async () => {
    const live = await begin();
    await server.restart();
    expect(await live.closed).toBe(1001);
    expect(live.messages).toContainEqual({ type: 'closing' });
    await live.expectAllKept();
  });

  test('outlives a kill with all that it was told is saved', async () => {
    const live = await begin();
    await expect
      .poll(() => live.messages, PATIENTLY)
      .toContainEqual(expect.objectContaining({ savedSeconds: expect.closeTo(live.seconds, 2) }));
    await server.restart('SIGKILL');
    await live.expectAllKept();
  });

  test('leaves nothing if it had no audio, nor does a stream without save', async () => {
    const count = async () => (await server.call('GET', '/v1/conversations')).body.length;
    const before = await count();
    await (await openLive(server, '?save=true', { headers })).end();
    const unsaved = await openLive(server, '', { headers });
    unsaved.send(await pcmOf('clips/slt.opus'));
    await unsaved.end();
    expect(await count()).toBe(before);
  });
});

/** G.711 by its continuous formulas, at 8 kHz. */
async function telephone(path: string, law: 'mulaw' | 'alaw' = 'mulaw') {
  const samples = await loadAudio(demo(path));
  return Uint8Array.from({ length: samples.length >> 1 }, (_, i) => {
    const value = (samples[2 * i] + samples[2 * i + 1]) / 2;
    const [sign, size] = [value < 0 ? 0x80 : 0, Math.abs(value)];
    if (law === 'mulaw') return ~(sign | ((128 * Math.log1p(255 * size)) / Math.log(256)));
    const level = size < 1 / 87.6 ? 87.6 * size : 1 + Math.log(87.6 * size);
    return (sign | ((128 * level) / (1 + Math.log(87.6)))) ^ 0xd5;
  });
}

describe('telephony', () => {
  beforeAll(() => server.enroll('awb').then(() => server.enroll('rms')));
  const namesIn = (summary) => summary.speakers.map(({ speaker }) => speaker).sort();

  test.each(['mulaw', 'alaw'] as const)(
    'two parties who talk at once in %s are both heard',
    async (law) => {
      const sides = [
        await telephone('voices/awb/1.opus', law),
        await telephone('voices/rms/1.opus', law),
      ];
      const live = await openLive(server, `?encoding=${law}&sampleRate=8000&channels=2`, {
        headers,
      });
      live.send(Uint8Array.from({ length: 2 * 8 * 8000 }, (_, i) => sides[i % 2][i >> 1]));
      await live.end();
      const summary = live.messages.at(-1);
      expect(namesIn(summary)).toEqual(['awb', 'rms']);
      expect(summary).toMatchObject({
        duration: 8,
        speakers: Array(2).fill({ overlapSeconds: expect.toSatisfy((s) => s > 4) }),
      });
    },
  );

  const [streamSid, callSid, accountSid] = ['MZ', 'CA', 'AC'].map((kind) => kind + '0'.repeat(32));

  async function call(customParameters: object, tracks = ['inbound']) {
    const live = await openLive(server, '', { path: '/v1/twilio' });
    let sequence = 0;
    const frame = (event: string, body: object) =>
      live.socket.send(
        JSON.stringify({ event, sequenceNumber: String(++sequence), [event]: body, streamSid }),
      );
    live.socket.send(JSON.stringify({ event: 'connected', protocol: 'Call', version: '1.0.0' }));
    const mediaFormat = { encoding: 'audio/x-mulaw', sampleRate: 8000, channels: 1 };
    frame('start', { accountSid, streamSid, callSid, tracks, mediaFormat, customParameters });
    return {
      ...live,
      frame,
      /** The 20 ms of `samples` from `at`, with a timestamp that is `lateMs` later. */
      media(track: string, samples: Uint8Array, at: number, lateMs = 0) {
        const payload = Buffer.from(samples.subarray(at, at + 160)).toString('base64');
        frame('media', {
          track,
          chunk: String(at / 160 + 1),
          timestamp: String(at / 8 + lateMs + 5),
          payload,
        });
      },
      stop: () => frame('stop', { accountSid, callSid }),
    };
  }

  test("Twilio's tracks are put on one clock, saved, and followed by another program", async () => {
    const events = await server.fetch(`/v1/twilio/${callSid}/events`);
    const twilio = await call({ key: KEY, save: 'true', FirstName: 'Jane' }, [
      'inbound',
      'outbound',
    ]);
    const [awb, rms] = [await telephone('voices/awb/1.opus'), await telephone('voices/rms/1.opus')];
    for (let at = 0; at < 64_000; at += 160) twilio.media('inbound', awb, at);
    twilio.frame('dtmf', { track: 'inbound_track', digit: '1' });
    twilio.frame('mark', { name: 'greeting' });
    for (let at = 0; at < 64_000; at += 160) twilio.media('outbound', rms, at, 10_000);
    twilio.stop();
    twilio.socket.close();

    const followed = (await events.text())
      .trim()
      .split('\n\n')
      .map((event) => JSON.parse(event.slice('data: '.length)));
    const summary = followed.at(-1);
    expect(namesIn(summary)).toEqual(['awb', 'rms']);
    expect(summary.duration).toBeCloseTo(18, 1);
    expect(summary.turns.find(({ start }) => start > 8).start).toBeCloseTo(10, 0);
    expect(await analyzed(server, followed[0].conversation)).toMatchObject({
      title: `Call ${callSid}`,
      state: 'ready',
    });
  });

  test('the recognition key is enough for a call, which gets its events back', async () => {
    const twilio = await call({ key: RECOGNITION_KEY });
    const awb = await telephone('voices/awb/1.opus');
    for (let at = 0; at < 64_000; at += 160) twilio.media('inbound', awb, at);
    twilio.stop();
    expect(await twilio.closed).toBe(1000);
    expect(namesIn(twilio.messages.at(-1))).toEqual(['awb']);
  });

  test.each([
    [{}, 'unauthorized'],
    [{ key: 'wrong' }, 'unauthorized'],
    [{ key: RECOGNITION_KEY, save: 'true' }, 'forbidden'],
    [{ key: KEY, delaySeconds: 'soon' }, 'invalid-argument'],
  ])('a call with %j is refused', async (parameters, code) => {
    const twilio = await call(parameters);
    expect(await twilio.closed).toBe(1008);
    expect(twilio.messages).toMatchObject([{ type: 'error', error: { code } }]);
  });

  test('audio before the start message is refused', async () => {
    const live = await openLive(server, '', { path: '/v1/twilio' });
    live.socket.send(JSON.stringify({ event: 'media', media: { payload: '////' } }));
    expect(await live.closed).toBe(1008);
  });
});
