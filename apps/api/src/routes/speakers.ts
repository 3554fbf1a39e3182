import { encodeWav } from '@whospoke/pipeline';
import { z } from 'zod';
import { BINARY, jsonOf, type Routes } from '../routing.js';
import { EnrollQuery, RecordingParams, RenameBody, SpeakerParams } from '../schemas/requests.js';
import { Enrollment, Speaker, SpeakerSummary } from '../schemas/results.js';
import type { Services } from '../services.js';

const MAX_FILES = 100;

const ERASED = { 204: { description: 'Erased' } };

export function addSpeakerRoutes(
  routes: Routes,
  { store, pool, uploads, settings }: Services,
): void {
  routes.add(
    'get',
    '/v1/speakers',
    {
      operationId: 'listSpeakers',
      summary: 'List everyone who is enrolled',
      responses: { 200: jsonOf(z.array(SpeakerSummary), 'The speakers, by name') },
    },
    async (_input, response) => response.json(await store.list()),
  );

  routes.add(
    'get',
    '/v1/speakers/:name',
    {
      operationId: 'showSpeaker',
      summary: "List a speaker's recordings",
      params: SpeakerParams,
      responses: { 200: jsonOf(Speaker, 'The speaker') },
    },
    async ({ params }, response) => response.json(await store.show(params.name)),
  );

  routes.add(
    'patch',
    '/v1/speakers/:name',
    {
      operationId: 'renameSpeaker',
      summary: 'Rename a speaker',
      params: SpeakerParams,
      body: RenameBody,
      responses: { 200: jsonOf(Speaker, 'The speaker, under the new name') },
    },
    async ({ params, body }, response) => {
      await store.rename(params.name, body.speaker);
      response.json(await store.show(body.speaker));
    },
  );

  routes.add(
    'delete',
    '/v1/speakers/:name',
    {
      operationId: 'removeSpeaker',
      summary: "Erase a speaker's name, recordings and models",
      params: SpeakerParams,
      responses: ERASED,
    },
    async ({ params }, response) => {
      await store.remove(params.name);
      response.sendStatus(204);
    },
  );

  routes.add(
    'post',
    '/v1/speakers/:name/recordings',
    {
      operationId: 'enroll',
      summary: 'Enrol a speaker, or add recordings to one',
      description: `A form may hold up to ${MAX_FILES} files. Bad ones are listed under \`failures\`.`,
      params: SpeakerParams,
      query: EnrollQuery,
      takesAudio: true,
      responses: {
        201: jsonOf(Enrollment, 'The progress of the enrolment'),
        200: jsonOf(Enrollment, 'The speaker already had this recording'),
      },
    },
    async ({ params, query: { method, label, range, ...reading } }, response) => {
      // Taken before the upload, during which the person may be renamed or erased.
      const speaker = await store.enrollee(params.name);
      const enrollment = await uploads.use(response, MAX_FILES, (files, signal) => {
        const clips = files.map(({ audio, filename }) => ({
          audio,
          ranges: range,
          label: label ?? filename ?? 'upload',
        }));
        const options = { ...reading, maxSeconds: settings.maxSeconds };
        return pool.run({ kind: 'enroll', method, speaker, clips, options }, { signal });
      });
      response.status(enrollment.added > 0 ? 201 : 200).json(enrollment);
    },
  );

  routes.add(
    'get',
    '/v1/speakers/:name/recordings/:id',
    {
      operationId: 'playRecording',
      summary: 'Get the speech that was kept from a recording',
      params: RecordingParams,
      responses: {
        200: { description: 'Mono, 16 kHz', content: { 'audio/wav': { schema: BINARY } } },
      },
    },
    async ({ params }, response) =>
      response.type('audio/wav').send(encodeWav(await store.audio(params.name, params.id))),
  );

  routes.add(
    'delete',
    '/v1/speakers/:name/recordings/:id',
    {
      operationId: 'removeRecording',
      summary: 'Erase one recording, and the speaker too if it was their last',
      params: RecordingParams,
      responses: ERASED,
    },
    async ({ params }, response) => {
      await store.removeRecording(params.name, params.id);
      response.sendStatus(204);
    },
  );
}
