import { encodeWav, METHOD_NAMES, WORKING_RATE } from '@whospoke/pipeline';
import { parseRttm, TIMELINE_FORMATS } from '@whospoke/pipeline/formats';
import { beforeAll, describe, expect, test } from 'vitest';
import {
  ClipEmbedding,
  Comparison,
  Identification,
  Problem,
  Timeline,
  VoiceEmbeddings,
} from '../src/schemas/results.js';
import { demo, orderOf, pcmOf, wavOf } from './support/audio.js';
import { openLive } from './support/live.js';
import { PATIENTLY, startServer, type Server } from './support/server.js';

const TALK = ['clips/slt.opus', 'clips/awb.opus', 'clips/rms.opus'];
const RMS = 'Placeholder, rms';

let server: Server;
beforeAll(async () => (server = await startServer()).stop);
beforeAll(async () => {
  await server.enroll('awb');
  await server.enroll('slt');
  await server.enroll(RMS, 'rms');
});

const identify = async (query: string, body: BodyInit = demo('clips/awb.opus')) =>
  (await server.call('POST', `/v1/identify${query}`, body)).body;

function formOf(files: Record<string, BlobPart>) {
  const form = new FormData();
  for (const [name, content] of Object.entries(files)) form.append(name, new Blob([content]), name);
  return form;
}

describe('clips', () => {
  test('a raw body and a form give the same answer', async () => {
    const raw = await identify('');
    expect(Identification.parse(raw)).toEqual(raw);
    expect(raw).toMatchObject({ status: 'recognized', speaker: 'awb' });
    const form = new FormData();
    form.append('file', new Blob([demo('clips/awb.opus')]), 'clip');
    expect(await identify('', form)).toEqual(raw);
  });

  test('an upload that offers HTTP/2, as Java does, is still read', async () => {
    const { outgoing, answer } = server.begin('POST', '/v1/identify', {
      Connection: 'Upgrade',
      Upgrade: 'h2c',
    });
    outgoing.end(demo('clips/awb.opus'));
    expect(await answer).toMatchObject({ status: 200, body: { speaker: 'awb' } });
  });

  test('each method can be chosen, and scores in its own way', async () => {
    const best = [];
    const methods = METHOD_NAMES.filter((name) => name !== 'neural');
    for (const method of methods) best.push((await identify(`?method=${method}`)).scores[0]);
    expect(best.map(({ speaker }) => speaker)).toEqual(methods.map(() => 'awb'));
    expect(new Set(best.map(({ score }) => score)).size).toBe(methods.length);
  });

  test.each([
    ['speakers=awb,slt', ['awb', 'slt']],
    ['speakers=awb&speakers=slt', ['awb', 'slt']],
    [`speakers=${encodeURIComponent(RMS)}`, [RMS]],
    ['top=1', ['awb']],
  ])('%s narrows the scores', async (query, names) => {
    expect(await identify(`?${query}`)).toMatchObject({
      scores: names.map((speaker) => ({ speaker })),
    });
  });

  test('verify accepts a true claim and not a false one', async () => {
    const verify = (name: string) =>
      server.call('POST', `/v1/verify/${name}`, demo('clips/slt.opus'));
    expect((await verify('slt')).body).toMatchObject({ status: 'recognized', speaker: 'slt' });
    expect(await verify('awb')).toMatchObject({
      status: 200,
      body: { status: 'unknown', speaker: null },
    });
  });

  test('a time range picks one person out of a conversation', async () => {
    const talk = demo('conversation.opus');
    expect((await identify('?start=4.5&end=9.4', talk)).speaker).toBe('awb');
    expect((await server.call('POST', '/v1/verify/slt?end=4', talk)).body.speaker).toBe('slt');
  });

  test.each([
    ['voices/awb/1.opus', 'same'],
    ['clips/slt.opus', 'different'],
  ])('compare finds %s %s', async (other, status) => {
    const form = formOf({ first: demo('clips/awb.opus'), second: demo(other) });
    expect(Comparison.parse((await server.call('POST', '/v1/compare', form)).body).status).toBe(
      status,
    );
  });

  test('embed gives unit vectors, for a clip or for each voice', async () => {
    const embed = async (query: string) =>
      (await server.call('POST', `/v1/embed${query}`, await wavOf(...TALK))).body;
    expect(Math.hypot(...ClipEmbedding.parse(await embed('')).vector)).toBeCloseTo(1);
    expect(VoiceEmbeddings.parse(await embed('?diarize=true&count=3')).voices).toHaveLength(3);
  });

  test('the neural method is refused where its network is missing', async () => {
    expect(await identify('?method=neural')).toMatchObject({
      status: 400,
      code: 'models-unavailable',
    });
  });

  test('silence is an answer and no error', async () => {
    expect((await identify('', encodeWav(new Float32Array(WORKING_RATE)))).status).toBe(
      'no-speech',
    );
  });

  test('a cut-off file is refused unless its readable part is asked for', async () => {
    const cut = (await wavOf('clips/awb.opus')).slice(0, -20_000);
    expect(await identify('', cut)).toMatchObject({ status: 422, code: 'damaged-audio' });
    expect((await identify('?allowDamaged=true', cut)).speaker).toBe('awb');
  });
});

describe('recordings', () => {
  test('track names the speakers in order, with a waveform on request', async () => {
    const { body } = await server.call('POST', '/v1/track?waveform=true', await wavOf(...TALK));
    expect(Timeline.parse(body)).toEqual(body);
    expect(orderOf(body.turns)).toEqual(['slt', 'awb', RMS]);
    expect(body.waveform.peaks.length * body.waveform.secondsPerPeak).toBeCloseTo(body.duration, 1);
  });

  test('a closed set leaves no turn unknown', async () => {
    const { body } = await server.call(
      'POST',
      '/v1/track?speakers=awb&closedSet=true',
      await wavOf(...TALK),
    );
    expect(orderOf(body.turns)).toEqual(['awb']);
  });

  test('diarize names nobody when the list of speakers is empty', async () => {
    const { body } = await server.call(
      'POST',
      '/v1/diarize?speakers=&count=3',
      await wavOf(...TALK),
    );
    expect(orderOf(body.turns)).toEqual(['speaker-1', 'speaker-2', 'speaker-3']);
  });

  test.each(TIMELINE_FORMATS)('the format %s names the speaker', async (format) => {
    const response = await server.fetch(`/v1/track?format=${format}`, {
      method: 'POST',
      body: demo('clips/slt.opus'),
    });
    expect(response.status).toBe(200);
    expect(await response.text()).toContain('slt');
  });

  test('diarize keeps to a bound on the number of speakers', async () => {
    const { body } = await server.call('POST', '/v1/diarize?maxSpeakers=2', await wavOf(...TALK));
    expect(body.speakers).toHaveLength(2);
  });

  test("a form's transcript comes back with its speakers", async () => {
    const transcript = JSON.stringify({ segments: [{ start: 1, end: 2, text: 'Hello.' }] });
    const body = formOf({ transcript, audio: demo('clips/slt.opus') });
    const response = await server.fetch('/v1/track?format=markdown', { method: 'POST', body });
    expect(await response.text()).toMatch(/slt.*Hello\./);
    expect((await server.call('POST', '/v1/track?format=rttm', body)).status).toBe(400);
  });

  test('RTTM carries the name given to the recording', async () => {
    const response = await server.fetch('/v1/track?format=rttm&name=call', {
      method: 'POST',
      body: demo('clips/slt.opus'),
    });
    expect([...parseRttm(await response.text()).keys()]).toEqual(['call']);
  });
});

describe('live', () => {
  test('turns arrive before the audio ends, and sum up as an upload would', async () => {
    const live = await openLive(server);
    live.send(await pcmOf(...TALK));
    await expect
      .poll(() => live.messages, PATIENTLY)
      .toContainEqual(expect.objectContaining({ speaker: 'awb' }));
    expect(await live.end()).toBe(1000);
    const { body } = await server.call('POST', '/v1/track?live=true', await wavOf(...TALK));
    // A voice's first turn may have been sent before it had its name.
    const names = new Map(body.speakers.map(({ voice, speaker }) => [voice, speaker]));
    const turns = body.turns.map((turn) => ({ ...turn, speaker: names.get(turn.voice) }));
    expect(orderOf(turns)).toEqual(['slt', 'awb', RMS]);
    expect(live.messages.at(-1)).toEqual({ type: 'summary', ...body });
  });

  test('the sample rate sets the clock', async () => {
    const live = await openLive(server, '?sampleRate=48000&channels=2&encoding=f32le');
    live.send(new Uint8Array(48_000 * 2 * 4));
    await live.end();
    expect(live.messages).toEqual([
      { type: 'summary', duration: 1, turns: [], speakers: [], method: 'ubm' },
    ]);
  });

  test('a speaker who is not enrolled ends the stream with an error', async () => {
    const live = await openLive(server, '?speakers=nobody');
    expect(await live.closed).toBe(1008);
    expect(live.messages).toMatchObject([{ type: 'error', error: { code: 'speaker-not-found' } }]);
  });

  test('text that is not the end message is an error', async () => {
    const live = await openLive(server);
    live.socket.send('hello');
    expect(await live.closed).toBe(1008);
    expect(live.messages).toMatchObject([{ type: 'error', error: { code: 'invalid-argument' } }]);
  });

  test('a malformed handshake gets a problem document', async () => {
    const { answer } = server.begin('GET', '/v1/live', {
      Connection: 'Upgrade',
      Upgrade: 'websocket',
    });
    expect(await answer).toMatchObject({ status: 400, body: { code: 'invalid-argument' } });
  });

  test('a bad option refuses the handshake', async () => {
    await expect(openLive(server, '?encoding=mp3')).rejects.toThrow('400');
  });
});

describe('bad requests get a problem document', () => {
  const clip = demo('clips/awb.opus');
  const formWithField = new FormData();
  formWithField.append('audio', new Blob([clip]));
  formWithField.append('top', '1');
  const cutForm = new Blob(
    ['--x\r\nContent-Disposition: form-data; name="a"; filename="a"\r\n\r\nRIFF'],
    {
      type: 'multipart/form-data; boundary=x',
    },
  );

  test.each([
    ['POST', '/v1/identify?method=magic', clip, 400, 'invalid-argument', 'method'],
    ['POST', '/v1/identify?speaker=awb', clip, 400, 'invalid-argument', 'speaker'],
    ['POST', '/v1/identify?minConfidence=', clip, 400, 'invalid-argument', 'minConfidence'],
    ['POST', '/v1/identify?speakers=nobody', clip, 404, 'speaker-not-found', 'nobody'],
    ['POST', '/v1/identify', undefined, 400, 'invalid-argument', 'empty'],
    ['POST', '/v1/identify', 'This is no recording at all.', 415, 'not-audio', 'audio'],
    ['POST', '/v1/identify', formWithField, 400, 'invalid-argument', 'one file'],
    ['POST', '/v1/identify', cutForm, 400, 'invalid-argument', 'form'],
    ['POST', '/v1/speakers/unknown/recordings', clip, 400, 'invalid-name', 'unknown'],
    ['POST', '/v1/speakers/new/recordings?range=9-2', clip, 400, 'invalid-argument', 'range'],
    [
      'POST',
      '/v1/speakers/new/recordings?range=0-2&force=true',
      clip,
      422,
      'too-little-speech',
      'speech',
    ],
    ['PATCH', '/v1/speakers/awb', '{', 400, 'invalid-argument', 'JSON'],
    ['PATCH', '/v1/speakers/awb', '{"speaker":1}', 400, 'invalid-argument', 'speaker'],
    ['GET', '/v1/speakers/%E0', undefined, 400, 'invalid-argument', 'decode'],
    ['POST', '/v1/compare', clip, 400, 'invalid-argument', 'two clips'],
    ['GET', '/v1/live', undefined, 426, 'upgrade-required', 'WebSocket'],
    ['GET', '/v2/speakers', undefined, 404, 'route-not-found', 'route'],
  ])('%# %s %s', async (method, path, body, status, code, cause) => {
    const response = await server.fetch(path, { method, body });
    expect(response.status).toBe(status);
    expect(response.headers.get('content-type')).toContain('application/problem+json');
    expect(Problem.parse(await response.json())).toMatchObject({
      status,
      code,
      detail: expect.stringContaining(cause),
    });
  });
});
