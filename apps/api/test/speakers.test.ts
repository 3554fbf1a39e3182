import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { loadAudio, WORKING_RATE } from '@whospoke/pipeline';
import { beforeAll, expect, test } from 'vitest';
import { Enrollment, Speaker, SpeakerSummary } from '../src/schemas/results.js';
import { demo, demoPath, wavOf } from './support/audio.js';
import { PATIENTLY, serverForTest, startServer, type Server } from './support/server.js';

let server: Server;
beforeAll(async () => (server = await startServer()).stop);

test('enrolment reports its progress, and the same audio twice changes nothing', async () => {
  const path = '/v1/speakers/progress/recordings';
  const first = await server.call(
    'POST',
    `${path}?range=0-10&label=start`,
    demo('voices/awb/1.opus'),
  );
  expect(first.status).toBe(201);
  expect(Enrollment.parse(first.body)).toEqual(first.body);
  expect(first.body.recordings).toMatchObject([{ label: 'start', added: true }]);
  expect(first.body.speechSeconds).toBeGreaterThan(5);
  expect(first.body.speechSeconds).toBeLessThanOrEqual(10);
  expect(first.body.wantedSeconds).toBe(Math.ceil(20 - first.body.speechSeconds));

  const second = await server.call('POST', path, demo('voices/awb/2.opus'));
  expect(second).toMatchObject({ status: 201, body: { added: 1, wantedSeconds: 0 } });
  const again = await server.call('POST', path, demo('voices/awb/2.opus'));
  expect(again).toMatchObject({
    status: 200,
    body: { added: 0, speechSeconds: second.body.speechSeconds },
  });
});

test('a form enrols its good files under their names and reports the bad one', async () => {
  const form = new FormData();
  form.append('audio', new Blob([demo('voices/rms/1.opus')]), 'déjà.opus');
  form.append('audio', new Blob(['This is no recording at all.']), 'notes.txt');
  const { body } = await server.call('POST', '/v1/speakers/form/recordings', form);
  expect(body.recordings).toMatchObject([{ label: 'déjà.opus' }]);
  expect(body.failures).toMatchObject([
    { index: 1, label: 'notes.txt', error: { code: 'not-audio' } },
  ]);
});

test('time ranges enrol only the person who speaks in them', async () => {
  const recording = await wavOf('guest/1.opus', 'voices/slt/1.opus');
  const change = (await loadAudio(demo('guest/1.opus'))).length / WORKING_RATE;
  const ranges = `range=0-4.5&range=5-${change}`;
  const { body } = await server.call('POST', `/v1/speakers/ranged/recordings?${ranges}`, recording);
  expect(body.added).toBe(1);
  const verify = async (clip: string) =>
    (await server.call('POST', '/v1/verify/ranged', demo(`clips/${clip}.opus`))).body.status;
  expect([await verify('kal'), await verify('slt')]).toEqual(['recognized', 'unknown']);
});

test('a speaker with any name is listed, renamed, played and erased', async () => {
  const name = '<b>Zoë</b> 100% a/b?#';
  await server.enroll(name, 'slt');
  const listed = (await server.call('GET', '/v1/speakers')).body;
  expect(SpeakerSummary.array().parse(listed)).toEqual(listed);
  expect(listed).toContainEqual(expect.objectContaining({ speaker: name, recordings: 2 }));

  const rename = JSON.stringify({ speaker: 'renamed' });
  const { body } = await server.call('PATCH', `/v1/speakers/${encodeURIComponent(name)}`, rename);
  expect(Speaker.parse(body)).toEqual(body);
  expect(body.speaker).toBe('renamed');

  const [recording] = body.recordings;
  const path = `/v1/speakers/renamed/recordings/${recording.id}`;
  const played = await server.fetch(path);
  expect(played.headers.get('content-type')).toBe('audio/wav');
  expect(played.headers.get('cache-control')).toBe('no-store');
  const samples = await loadAudio(await played.blob());
  expect(samples.length / WORKING_RATE).toBeGreaterThanOrEqual(recording.speechSeconds - 0.1);

  expect((await server.call('DELETE', path)).status).toBe(204);
  expect((await server.call('GET', path)).body.code).toBe('recording-not-found');
  expect((await server.call('GET', '/v1/speakers/renamed')).body.recordings).toHaveLength(1);
  expect((await server.call('DELETE', '/v1/speakers/renamed')).status).toBe(204);
  expect(await server.call('GET', '/v1/speakers/renamed')).toMatchObject({
    status: 404,
    body: { code: 'speaker-not-found' },
  });
});

test('renaming onto a taken name is a conflict', async () => {
  await server.enroll('one', 'awb');
  await server.enroll('two', 'rms');
  const answer = await server.call('PATCH', '/v1/speakers/one', '{"speaker":"two"}');
  expect(answer).toMatchObject({ status: 409, body: { code: 'speaker-exists' } });
});

test('a speaker enrolled by the command line is recognised without a restart', async () => {
  const verify = () => server.call('POST', '/v1/verify/late', demo('clips/slt.opus'));
  expect((await verify()).status).toBeOneOf([404, 409]);
  const cli = fileURLToPath(new URL('../../cli/dist/main.js', import.meta.url));
  const enroll = [
    'enroll',
    '--force',
    '--db',
    server.db,
    '--speaker',
    'late',
    demoPath('voices/slt'),
  ];
  await promisify(execFile)(process.execPath, [cli, ...enroll]);
  expect((await verify()).body).toMatchObject({ status: 'recognized', speaker: 'late' });
});

test('another voice is refused with a code, unless forced', async () => {
  const own = await serverForTest();
  await own.enroll('awb');
  const post = (path: string, file: string) => own.call('POST', `/v1/speakers/${path}`, demo(file));
  const answers = [
    await post('awb/recordings', 'voices/slt/1.opus'),
    await post('twin/recordings', 'voices/awb/1.opus'),
    await post('all/recordings', 'conversation.opus'),
    await post('twin/recordings?force=true', 'voices/awb/1.opus'),
  ];
  expect(answers.map(({ status, body }) => [status, body.code])).toEqual([
    [409, 'different-voice'],
    [409, 'voice-already-enrolled'],
    [422, 'several-voices'],
    [201, undefined],
  ]);
});

test('of two requests that race to name one voice, one is refused', async () => {
  const own = await serverForTest(['--threads', '2']);
  const answers = await Promise.all(
    ['one', 'two'].map((name) =>
      own.call('POST', `/v1/speakers/${name}/recordings`, demo('voices/rms/1.opus')),
    ),
  );
  expect(answers.map(({ status }) => status).sort()).toEqual([201, 409]);
});

test('an upload under way follows a rename, and does not undo an erasure', async () => {
  const own = await serverForTest();
  async function uploadAround(name: string, voice: string, change: () => Promise<unknown>) {
    const path = `/v1/speakers/${name}/recordings`;
    await own.call('POST', path, demo(`voices/${voice}/1.opus`));
    const audio = demo(`voices/${voice}/2.opus`);
    const { outgoing, answer } = own.begin('POST', path);
    outgoing.write(audio.subarray(0, 1000));
    await expect.poll(() => own.metric('whospoke_jobs'), PATIENTLY).toBe(1);
    await change();
    outgoing.end(audio.subarray(1000));
    return answer;
  }
  const rename = () => own.call('PATCH', '/v1/speakers/Ann', '{"speaker":"Anne"}');
  expect(await uploadAround('Ann', 'slt', rename)).toMatchObject({
    status: 201,
    body: { speaker: 'Anne' },
  });
  const erase = () => own.call('DELETE', '/v1/speakers/Bob');
  expect(await uploadAround('Bob', 'rms', erase)).toMatchObject({
    status: 404,
    body: { code: 'speaker-not-found' },
  });
  const listed = (await own.call('GET', '/v1/speakers')).body;
  expect(listed).toMatchObject([{ speaker: 'Anne', recordings: 2 }]);
});

test('two names for one person are merged, and a last recording can be protected', async () => {
  const own = await serverForTest();
  await own.call('POST', '/v1/speakers/Ann/recordings', demo('voices/slt/1.opus'));
  await own.call('POST', '/v1/speakers/Anne/recordings?force=true', demo('voices/slt/2.opus'));
  const { body } = await own.call('POST', '/v1/speakers/Ann/merge', '{"into":"Anne"}');
  const statuses = [];
  for (const { id } of body.recordings) {
    statuses.push(
      (await own.call('DELETE', `/v1/speakers/Anne/recordings/${id}?keepSpeaker=true`)).status,
    );
  }
  expect(statuses).toEqual([204, 409]);
  expect((await own.call('GET', '/v1/speakers')).body).toMatchObject([{ speaker: 'Anne' }]);
});
