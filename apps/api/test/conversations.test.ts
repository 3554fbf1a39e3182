import { readFileSync } from 'node:fs';
import { encodeWav, WORKING_RATE } from '@whospoke/pipeline';
import { TIMELINE_FORMATS } from '@whospoke/pipeline/formats';
import { beforeAll, describe, expect, test } from 'vitest';
import { Conversation, Findings, Transcript, Voice } from '../src/schemas/results.js';
import { demo, orderOf, wavOf } from './support/audio.js';
import { analyzed, keptAudio, saved, send } from './support/conversations.js';
import { PATIENTLY, serverForTest, startServer, type Server } from './support/server.js';

const talk = demo('conversation.opus');
const SRT = '1\n00:00:01,000 --> 00:00:03,000\nCafé?\n\n2\n00:00:05,000 --> 00:00:08,000\nYes.\n';

describe('a saved conversation', () => {
  let server: Server;
  let path: string;
  let id: string;
  beforeAll(async () => (server = await startServer()).stop);
  const show = async () => (await server.call('GET', path)).body;

  test('is accepted at once, and analysed as a job', async () => {
    const body = new Blob([talk], { type: 'audio/ogg' });
    const response = await server.fetch('/v1/conversations?title=Café.opus&count=4', {
      method: 'POST',
      body,
    });
    const accepted = Conversation.parse(await response.json());
    ({ id } = accepted);
    path = `/v1/conversations/${id}`;
    expect([response.status, accepted.state]).toEqual([202, 'pending']);
    expect(await analyzed(server, id)).toMatchObject({
      state: 'ready',
      method: 'ubm',
      voices: { length: 4 },
    });
    const job = await server.call('GET', response.headers.get('location')!);
    expect(job.body).toEqual({ id, state: 'done', progress: 1 });
  });

  test('plays whole and by ranges', async () => {
    expect((await keptAudio(server, id)).equals(talk)).toBe(true);
    const get = (Range: string) =>
      server.fetch(`${path}/audio`, { headers: { ...server.headers, Range } });
    const part = await get('bytes=100-199');
    expect([
      part.status,
      part.headers.get('content-range'),
      part.headers.get('content-type'),
    ]).toEqual([206, `bytes 100-199/${talk.length}`, 'audio/ogg']);
    expect(new Uint8Array(await part.arrayBuffer())).toEqual(talk.slice(100, 200));
    expect(new Uint8Array(await (await get('bytes=-5')).arrayBuffer())).toEqual(talk.slice(-5));
    expect((await get(`bytes=${talk.length}-`)).status).toBe(416);
  });

  test('shows the name that a voice is given, and refuses labels that have gone stale', async () => {
    const { version, timeline } = await show();
    const name = (turn: number, speaker: string) =>
      send(server, 'PUT', `/v1/voices/${timeline.turns.at(turn).voice}/speaker`, {
        speaker,
        conversation: id,
        version,
      });
    expect(await name(0, 'Sue')).toMatchObject({
      status: 200,
      body: { speaker: 'Sue', method: 'ubm' },
    });
    expect(await name(-1, 'Rob')).toMatchObject({ status: 409, body: { code: 'stale-version' } });
    const { timeline: named, voices } = await show();
    expect(named.turns[0].speaker).toBe('Sue');
    expect(voices.filter(({ speaker }) => speaker === null)).toHaveLength(3);
    expect(
      Voice.parse((await server.call('GET', `/v1/voices/${named.turns[0].voice}`)).body),
    ).toMatchObject({ speaker: 'Sue', appearances: [{ conversation: id }] });
  });

  test('is found by a clip, a name and its title', async () => {
    for (const { body } of [
      await server.call('POST', '/v1/find', demo('clips/slt.opus')),
      await server.call('GET', '/v1/find?speaker=Sue'),
    ]) {
      expect(Findings.parse(body)).toMatchObject({ found: [{ conversation: id, speaker: 'Sue' }] });
    }
    expect((await server.call('GET', '/v1/conversations?title=CAFÉ')).body).toHaveLength(1);
    expect((await server.call('GET', '/v1/conversations?title=tea')).body).toEqual([]);
  });

  test('takes corrections, which every download has', async () => {
    const { version, timeline } = await show();
    const assign = () =>
      send(server, 'PATCH', `${path}/turns/${timeline.turns.at(-1).id}`, {
        version,
        to: { speaker: 'Sue' },
      });
    expect((await assign()).body.timeline.turns.at(-1).speaker).toBe('Sue');
    expect((await assign()).body.code).toBe('stale-version');
    const now = await show();
    const [voice, into] = now.voices.filter(({ speaker }) => !speaker).map(({ voice }) => voice);
    const joined = await send(server, 'POST', `${path}/voices/${voice}/join`, {
      version: now.version,
      into,
    });
    expect(joined.body.voices).toHaveLength(3);

    for (const format of TIMELINE_FORMATS) {
      const response = await server.fetch(`${path}/timeline?format=${format}`);
      const text = await response.text();
      expect([format, text.includes('Sue'), text.includes(into), text.includes(voice)]).toEqual([
        format,
        true,
        true,
        false,
      ]);
      expect(response.headers.get('content-disposition')).toMatch(
        /^attachment; filename="Caf.\.(?!opus)/,
      );
    }
  });

  test('puts speakers on its transcript, and keeps it when a bad one follows', async () => {
    const put = (body: BodyInit, query = '') =>
      server.call('PUT', `${path}/transcript?name=talk.srt${query}`, body);
    expect((await server.call('GET', `${path}/transcript`)).body.code).toBe('transcript-not-found');
    expect((await put(Buffer.from(SRT, 'latin1'))).body.code).toBe('invalid-transcript');
    expect((await put(Buffer.from(SRT, 'latin1'), '&textEncoding=windows-1252')).status).toBe(204);
    expect((await put('no cues')).body.code).toBe('invalid-transcript');
    const { segments } = Transcript.parse((await server.call('GET', `${path}/transcript`)).body);
    expect(segments[0]).toMatchObject({ text: 'Café?', speaker: 'Sue' });
    expect(await (await server.fetch(`${path}/transcript?format=vtt`)).text()).toContain(
      '<v Sue>Café?',
    );
    expect((await show()).transcript).toEqual({ name: 'talk.srt' });
  });

  test('is analysed again with another number of speakers', async () => {
    const { version } = await show();
    expect((await send(server, 'POST', `${path}/analysis`, { version, count: 2 })).status).toBe(
      202,
    );
    expect(await analyzed(server, id)).toMatchObject({
      options: { count: 2 },
      voices: { length: 2 },
    });
  });

  test('is erased from the bytes of the store', async () => {
    const isKept = () => readFileSync(server.db).includes(Buffer.from(talk.subarray(9000, 9032)));
    expect(isKept()).toBe(true);
    expect((await server.call('DELETE', path)).status).toBe(204);
    expect((await server.call('GET', `${path}/audio`)).body.code).toBe('conversation-not-found');
    expect(isKept()).toBe(false);
  });

  test('is not made of what is not audio, or of options that contradict each other', async () => {
    expect((await server.call('POST', '/v1/conversations', 'These are minutes.')).status).toBe(415);
    expect(
      (await server.call('POST', '/v1/conversations?count=2&maxSpeakers=3', talk)).status,
    ).toBe(400);
    expect((await server.call('GET', '/v1/conversations')).body).toEqual([]);
  });

  test('fails if it is damaged, and can be read in part without another upload', async () => {
    const failed = await saved(server, '', (await wavOf('clips/awb.opus')).slice(0, -20_000));
    expect(failed).toMatchObject({ state: 'failed', error: { code: 'damaged-audio' } });
    await send(server, 'POST', `/v1/conversations/${failed.id}/analysis`, {
      version: failed.version,
      allowDamaged: true,
    });
    expect((await analyzed(server, failed.id)).state).toBe('ready');
  });

  test('is never served as a type that a browser would run', async () => {
    const body = new Blob([demo('clips/awb.opus')], { type: 'text/html' });
    const added = (await server.call('POST', '/v1/conversations', body)).body;
    const { headers } = await server.fetch(`/v1/conversations/${added.id}/audio`, {
      method: 'HEAD',
    });
    expect(headers.get('content-type')).toBe('application/octet-stream');
  });
});

test('erasing a person lists the kept audio that holds them, or erases it too', async () => {
  const server = await serverForTest();
  await server.enroll('awb');
  await server.enroll('rms');
  const { id } = await saved(server, '?title=Talk');
  const other = await saved(server, '', encodeWav(new Float32Array(WORKING_RATE)));
  expect(await server.call('DELETE', '/v1/speakers/awb')).toEqual({
    status: 200,
    body: { conversations: [{ id, title: 'Talk', erased: false }] },
  });
  const erasure = await server.call('DELETE', '/v1/speakers/rms?eraseConversations=true');
  expect(erasure.body.conversations).toMatchObject([{ id, erased: true }]);
  expect((await server.call('GET', '/v1/conversations')).body).toMatchObject([{ id: other.id }]);
});

test('a job shows progress, can be cancelled, and outlives a kill and a shutdown', async () => {
  const server = await serverForTest();
  const long = await wavOf(...Array(6).fill('conversation.opus'));
  const add = async () => (await server.call('POST', '/v1/conversations', long)).body.id;
  const job = async (id: string) => (await server.call('GET', `/v1/jobs/${id}`)).body;
  const [cancelled, kept] = [await add(), await add()];
  expect((await server.call('DELETE', `/v1/jobs/${cancelled}`)).body.state).toBe('cancelled');

  await server.restart('SIGKILL');
  expect((await server.call('GET', '/v1/jobs')).body).toMatchObject([{ id: kept }]);
  await expect
    .poll(() => job(kept), { ...PATIENTLY, interval: 10 })
    .toSatisfy(({ progress }) => progress > 0 && progress < 1);
  await server.restart();
  const { timeline } = await analyzed(server, kept);
  expect(orderOf(timeline.turns).length).toBeGreaterThan(30);
  expect((await job(cancelled)).state).toBe('cancelled');
});
