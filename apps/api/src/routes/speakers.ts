import { WhospokeError, encodeWav, type Conversation } from '@whospoke/pipeline';
import type { Response } from 'express';
import { z } from 'zod';
import { BINARY, ERASED, jsonOf, type Routes } from '../routing.js';
import {
  EnrollQuery,
  MergeBody,
  RecordingParams,
  RemoveRecordingQuery,
  RemoveSpeakerQuery,
  RenameBody,
  SpeakerParams,
} from '../schemas/requests.js';
import { Enrollment, Erasure, Speaker, SpeakerSummary } from '../schemas/results.js';
import type { Services } from '../services.js';

const MAX_FILES = 100;

const ERASED_PERSON = {
  ...ERASED,
  200: jsonOf(Erasure, "The person is erased. These conversations' audio held their voice"),
};

function sendErasure(response: Response, audible: Conversation[], erased: boolean): void {
  if (audible.length === 0) response.sendStatus(204);
  else response.json({ conversations: audible.map(({ id, title }) => ({ id, title, erased })) });
}

export function addSpeakerRoutes(
  routes: Routes,
  { store, conversations, analyses, uploads, settings, defaultMethod }: Services,
): void {
  const audibleIn = async (speaker: string): Promise<Conversation[]> =>
    (await conversations.list({ speaker })).filter(({ audio }) => audio);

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
      query: RemoveSpeakerQuery,
      responses: ERASED_PERSON,
    },
    async ({ params: { name }, query: { eraseConversations: erased = false } }, response) => {
      const audible = await audibleIn(name).catch(nobodyErased);
      // These go first: were the server to stop here, the name would still lead to the rest.
      for (const { id } of erased ? audible : []) {
        await conversations.remove(id);
        analyses.stop(id);
      }
      await store.remove(name);
      sendErasure(response, audible, erased);
    },
  );

  routes.add(
    'post',
    '/v1/speakers/:name/merge',
    {
      operationId: 'mergeSpeakers',
      summary: "Give a speaker's recordings and turns to another, who is the same person",
      params: SpeakerParams,
      body: MergeBody,
      responses: { 200: jsonOf(Speaker, 'The speaker who remains') },
    },
    async ({ params, body }, response) => {
      await store.merge(params.name, body.into);
      response.json(await store.show(body.into));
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
      files: ['audio'],
      responses: {
        201: jsonOf(Enrollment, 'The progress of the enrolment'),
        200: jsonOf(Enrollment, 'The speaker already had this recording'),
      },
    },
    async ({ params, query: { method = defaultMethod, label, range, ...reading } }, response) => {
      // Taken before the upload, during which the person may be renamed or erased.
      const speaker = await store.enrollee(params.name);
      const enrollment = await uploads.use(response, MAX_FILES, (files, run) => {
        const clips = files.map(({ content, filename }) => ({
          audio: content,
          ranges: range,
          label: label ?? filename ?? 'upload',
        }));
        const options = { ...reading, maxSeconds: settings.maxSeconds };
        return run({ kind: 'enroll', method, speaker, clips, options });
      });
      response.status(enrollment.added > 0 ? 201 : 200).json({ ...enrollment, method });
    },
  );

  routes.add(
    'get',
    '/v1/speakers/:name/recordings/:id',
    {
      operationId: 'playRecording',
      summary: 'Get the speech that was kept from a recording',
      access: 'media',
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
      query: RemoveRecordingQuery,
      responses: ERASED_PERSON,
    },
    async ({ params: { name, id }, query }, response) => {
      const audible = await audibleIn(name);
      await store.removeRecording(name, id, query);
      sendErasure(response, (await store.speaker(name)) ? [] : audible, false);
    },
  );
}

/** A fault of the store before an erasure must say so, as one during it does. */
function nobodyErased(cause: unknown): never {
  if (!(cause instanceof WhospokeError && cause.code.startsWith('store-'))) throw cause;
  throw new WhospokeError(cause.code, `Nobody was erased. ${cause.message}`, { cause });
}
