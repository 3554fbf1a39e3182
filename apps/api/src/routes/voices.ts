// Voices across the saved conversations: listing, naming and finding them.
import { z } from 'zod';
import { ERASED, jsonOf, type Routes } from '../routing.js';
import {
  FindClipQuery,
  FindSpeakerQuery,
  JoinBody,
  NameBody,
  VoiceParams as params,
  VoicesQuery,
} from '../schemas/requests.js';
import { Enrollment, Findings, Voice } from '../schemas/results.js';
import type { Services } from '../services.js';

const FOUND = { 200: jsonOf(Findings, 'The conversations, with the times') };

export function addVoiceRoutes(routes: Routes, services: Services): void {
  const { voices, pool, jobs, uploads, settings, defaultMethod } = services;

  routes.add(
    'get',
    '/v1/voices',
    {
      operationId: 'listVoices',
      summary: 'List the voices of the saved conversations',
      query: VoicesQuery,
      responses: { 200: jsonOf(z.array(Voice), 'Those in the most conversations first') },
    },
    async ({ query }, response) => response.json(await voices.list(query)),
  );

  routes.add(
    'get',
    '/v1/voices/:voice',
    {
      operationId: 'showVoice',
      summary: 'Say where a voice speaks',
      params,
      responses: { 200: jsonOf(Voice, 'The voice') },
    },
    async ({ params: { voice } }, response) => response.json(await voices.show(voice)),
  );

  routes.add(
    'put',
    '/v1/voices/:voice/speaker',
    {
      operationId: 'nameVoice',
      summary: 'Enrol a voice from its cleanest speech, and so name it in every conversation',
      params,
      body: NameBody,
      responses: { 200: jsonOf(Enrollment, 'The progress of the enrolment') },
    },
    async ({ params: { voice }, body: { speaker, ...options } }, response) => {
      const enrollment = await jobs.admit(() =>
        pool.run({ kind: 'nameVoice', voice, speaker, options }),
      );
      response.json({ ...enrollment, method: defaultMethod });
    },
  );

  routes.add(
    'delete',
    '/v1/voices/:voice/speaker',
    {
      operationId: 'unnameVoice',
      summary: 'Take a wrong name off a voice, with the speech that naming it enrolled',
      params,
      responses: ERASED,
    },
    async ({ params: { voice } }, response) => {
      await voices.unname(voice);
      response.sendStatus(204);
    },
  );

  routes.add(
    'post',
    '/v1/voices/:voice/join',
    {
      operationId: 'joinVoices',
      summary: 'Make two voices one, in every conversation',
      params,
      body: JoinBody,
      responses: { 200: jsonOf(Voice, 'The voice that remains') },
    },
    async ({ params: { voice }, body: { into } }, response) => {
      await voices.join(voice, into);
      response.json(await voices.show(into));
    },
  );

  routes.add(
    'post',
    '/v1/find',
    {
      operationId: 'findClip',
      summary: 'Find the conversations that hold the person in a clip',
      query: FindClipQuery,
      files: ['audio'],
      responses: FOUND,
    },
    async ({ query }, response) => {
      const options = { ...query, maxSeconds: settings.maxSeconds };
      response.json(await uploads.run(response, (audio) => ({ kind: 'find', audio, options })));
    },
  );

  routes.add(
    'get',
    '/v1/find',
    {
      operationId: 'findSpeaker',
      summary: 'Find the conversations that hold an enrolled person',
      query: FindSpeakerQuery,
      responses: FOUND,
    },
    async ({ query: { speaker, ...options } }, response) =>
      response.json(await jobs.admit(() => pool.run({ kind: 'findSpeaker', speaker, options }))),
  );
}
