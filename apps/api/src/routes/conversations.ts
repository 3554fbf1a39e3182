// Saved conversations: adding, reading, playing, downloading, correcting and erasing them.
import { pipeline } from 'node:stream/promises';
import {
  describeError,
  loadAudio,
  type Conversation as Saved,
  type ConversationDetails as SavedDetails,
  type ReadOptions,
} from '@whospoke/pipeline';
import { TIMELINE_FORMATS } from '@whospoke/pipeline/formats';
import { audioFile } from '@whospoke/pipeline/node';
import {
  labelTranscript,
  parseTranscript,
  TRANSCRIPT_FORMATS,
  type Transcript as Words,
} from '@whospoke/pipeline/transcripts';
import type { Response } from 'express';
import { z } from 'zod';
import { FILES, filesOf, readTranscript, sendTimeline, type Format } from '../downloads.js';
import { HttpError } from '../problems.js';
import { BINARY, ERASED, jsonOf, type Routes } from '../routing.js';
import {
  AnalysisBody,
  ConversationParams,
  ConversationQuery,
  ConversationVoiceParams,
  ConversationsQuery,
  JoinBody,
  TimelineQuery,
  TitleBody,
  TranscriptFileQuery,
  TranscriptQuery,
  TurnBody,
  TurnParams,
  VersionBody,
} from '../schemas/requests.js';
import {
  Conversation,
  ConversationDetails,
  Timeline,
  Transcript,
  Waveform,
} from '../schemas/results.js';
import type { Services } from '../services.js';

const PATH = '/v1/conversations/:id';
const params = ConversationParams;

const ACCEPTED = { 202: jsonOf(Conversation, 'It is saved, and `Location` names its job') };
const CORRECTED = { 200: jsonOf(ConversationDetails, 'The conversation, at its new version') };

/** Any other type might be one that a browser runs. */
const MEDIA_TYPE = /^(audio|video)\/[\w.-]+$/;

export function addConversationRoutes(routes: Routes, services: Services): void {
  addRecordRoutes(routes, services);
  addFileRoutes(routes, services);
  addCorrectionRoutes(routes, services);
}

function withJob({ analyses }: Services, conversation: Saved): object {
  const isUnderWay = conversation.state === 'pending' || conversation.state === 'recording';
  return {
    ...conversation,
    request: undefined,
    job: isUnderWay ? analyses.jobOf(conversation) : null,
  };
}

async function sendDetails(
  response: Response,
  services: Services,
  details: SavedDetails,
): Promise<void> {
  const saved = await services.conversations.transcript(details.id);
  response.json({ ...withJob(services, details), transcript: saved ? { name: saved.name } : null });
}

function accept(response: Response, services: Services, conversation: Saved): void {
  services.analyses.stop(conversation.id, { except: conversation });
  services.analyses.start(conversation);
  response
    .status(202)
    .location(`/v1/jobs/${conversation.id}`)
    .json(withJob(services, conversation));
}

/** Damage is left to the job, after which the analysis can be asked for again with it allowed. */
async function refuseUnreadable(content: Uint8Array | string, options: ReadOptions): Promise<void> {
  const source = typeof content === 'string' ? audioFile(content) : content;
  await loadAudio(source, { ...options, end: 0.1, onSkippedTrack() {} }).catch((error: unknown) => {
    if (describeError(error).code !== 'damaged-audio') throw error;
  });
}

function addRecordRoutes(routes: Routes, services: Services): void {
  const { conversations, analyses, uploads, settings } = services;

  routes.add(
    'post',
    '/v1/conversations',
    {
      operationId: 'addConversation',
      summary: 'Keep a recording, and analyse it as a job',
      query: ConversationQuery,
      files: ['audio'],
      responses: ACCEPTED,
    },
    ({ query }, response) =>
      uploads.use(response, 1, async ([{ content, filename, type = '' }]) => {
        await refuseUnreadable(content, query);
        const conversation = await conversations.add(content, {
          ...query,
          title: query.title ?? filename ?? 'Conversation',
          type: MEDIA_TYPE.exec(type)?.[0],
          maxSeconds: settings.maxSeconds,
        });
        accept(response, services, conversation);
      }),
  );

  routes.add(
    'get',
    '/v1/conversations',
    {
      operationId: 'listConversations',
      summary: 'List the saved conversations',
      query: ConversationsQuery,
      responses: { 200: jsonOf(z.array(Conversation), 'Newest first') },
    },
    async ({ query: { hasAudio, title = '', ...filter } }, response) => {
      const folded = (text: string): string => text.normalize().toLowerCase();
      const found = (await conversations.list(filter))
        .filter(({ audio }) => hasAudio === undefined || hasAudio === (audio !== null))
        .filter((conversation) => folded(conversation.title).includes(folded(title)));
      response.json(found.map((conversation) => withJob(services, conversation)));
    },
  );

  routes.add(
    'get',
    PATH,
    {
      operationId: 'showConversation',
      summary: 'Get a conversation with its timeline',
      params,
      responses: { 200: jsonOf(ConversationDetails, 'The conversation') },
    },
    async ({ params: { id } }, response) =>
      sendDetails(response, services, await conversations.show(id)),
  );

  routes.add(
    'patch',
    PATH,
    {
      operationId: 'retitleConversation',
      summary: "Change a conversation's title",
      params,
      body: TitleBody,
      responses: { 200: jsonOf(Conversation, 'The conversation') },
    },
    async ({ params: { id }, body }, response) =>
      response.json(withJob(services, await conversations.retitle(id, body.title))),
  );

  routes.add(
    'delete',
    PATH,
    {
      operationId: 'removeConversation',
      summary: 'Erase a conversation, with its audio, embeddings and transcript',
      params,
      responses: ERASED,
    },
    async ({ params: { id } }, response) => {
      await conversations.remove(id);
      analyses.stop(id);
      response.sendStatus(204);
    },
  );
}

function notAnalyzed(): HttpError {
  return new HttpError(409, 'not-analyzed', 'The conversation has not been analysed yet.');
}

/** Sets the status and headers for one range of bytes, or for all if several or none are asked for. */
function chooseRange(response: Response, size: number): { start: number; end: number } {
  const ranges = response.req.range(size, { combine: true });
  if (ranges === -1) {
    const headers = { 'Content-Range': `bytes */${size}` };
    throw new HttpError(416, 'invalid-range', `The audio has only ${size} bytes.`, { headers });
  }
  const range = typeof ranges === 'object' && ranges.length === 1 ? ranges[0] : undefined;
  const { start, end } = range ?? { start: 0, end: size - 1 };
  if (range) response.status(206).set('Content-Range', `bytes ${start}-${end}/${size}`);
  response.set({ 'Accept-Ranges': 'bytes', 'Content-Length': end + 1 - start });
  return { start, end: end + 1 };
}

function addFileRoutes(routes: Routes, { conversations, uploads, closing }: Services): void {
  async function download(
    response: Response,
    id: string,
    format: Format,
    transcript?: Words,
  ): Promise<void> {
    const { title, timeline } = await conversations.show(id);
    if (!timeline) throw notAnalyzed();
    const name = title.replace(/(?<=.)\.[a-z][a-z\d]{1,3}$/i, '');
    const waveform = format === 'html' ? await conversations.waveform(id) : undefined;
    response.attachment(name.replace(/[/\\]/g, '-') + FILES[format].extension);
    sendTimeline(response, timeline, { format, name, waveform, transcript });
  }

  routes.add(
    'get',
    `${PATH}/audio`,
    {
      operationId: 'playConversation',
      summary: 'Get the kept audio, as it was given',
      access: 'media',
      params,
      responses: {
        200: { description: 'All of it', content: { 'audio/*': { schema: BINARY } } },
        206: { description: 'The `Range` asked for', content: { 'audio/*': { schema: BINARY } } },
      },
    },
    async ({ params: { id } }, response) => {
      const { audio } = await conversations.show(id);
      if (!audio) throw new HttpError(404, 'recording-not-found', 'Its audio is not kept.');
      const range = chooseRange(response, audio.bytes);
      // The type may have come with an import.
      response.type(MEDIA_TYPE.exec(audio.type ?? '')?.[0] ?? 'application/octet-stream');
      if (response.req.method === 'HEAD') return response.end();
      // A paused player holds its request open, and drops it when it seeks.
      return pipeline(conversations.audio(id, range), response, { signal: closing }).catch(
        (error: NodeJS.ErrnoException) => {
          if (error.code !== 'ERR_STREAM_PREMATURE_CLOSE' && !closing.aborted) throw error;
        },
      );
    },
  );

  routes.add(
    'get',
    `${PATH}/waveform`,
    {
      operationId: 'showWaveform',
      summary: 'Get peaks to draw',
      params,
      responses: { 200: jsonOf(Waveform, 'The peaks') },
    },
    async ({ params: { id } }, response) => {
      const waveform = await conversations.waveform(id);
      if (!waveform) throw notAnalyzed();
      response.json(waveform);
    },
  );

  routes.add(
    'get',
    `${PATH}/timeline`,
    {
      operationId: 'downloadTimeline',
      summary: 'Download who spoke when, with all corrections',
      access: 'media',
      params,
      query: TimelineQuery,
      responses: filesOf(TIMELINE_FORMATS, Timeline, 'The timeline'),
    },
    ({ params: { id }, query }, response) => download(response, id, query.format),
  );

  routes.add(
    'put',
    `${PATH}/transcript`,
    {
      operationId: 'setTranscript',
      summary: "Keep a transcript with a conversation: Whisper's JSON, SRT or WebVTT",
      params,
      query: TranscriptFileQuery,
      files: ['transcript'],
      responses: { 204: { description: 'It is kept' } },
    },
    ({ params: { id }, query }, response) =>
      uploads.use(response, 1, async ([upload]) => {
        const { file, transcript } = await readTranscript(upload, query);
        const { timeline } = await conversations.show(id);
        // This refuses one that does not fit the recording, before it replaces one that does.
        if (timeline) labelTranscript(timeline, transcript);
        await conversations.setTranscript(id, file);
        response.sendStatus(204);
      }),
  );

  routes.add(
    'get',
    `${PATH}/transcript`,
    {
      operationId: 'downloadTranscript',
      summary: "Download the transcript's words with their speakers",
      access: 'media',
      params,
      query: TranscriptQuery,
      responses: filesOf(TRANSCRIPT_FORMATS, Transcript, 'The transcript'),
    },
    async ({ params: { id }, query }, response) => {
      const saved = await conversations.transcript(id);
      if (!saved) {
        throw new HttpError(404, 'transcript-not-found', 'The conversation has no transcript.');
      }
      await download(response, id, query.format, parseTranscript(saved.text, saved.name));
    },
  );

  routes.add(
    'delete',
    `${PATH}/transcript`,
    { operationId: 'removeTranscript', summary: 'Erase the transcript', params, responses: ERASED },
    async ({ params: { id } }, response) => {
      await conversations.setTranscript(id, null);
      response.sendStatus(204);
    },
  );
}

function addCorrectionRoutes(routes: Routes, services: Services): void {
  const { conversations, voices } = services;

  routes.add(
    'post',
    `${PATH}/analysis`,
    {
      operationId: 'analyzeConversation',
      summary: 'Analyse a conversation again, as with another number of speakers',
      description:
        'Once the job is done, its turns replace the present ones and their corrections.',
      params,
      body: AnalysisBody,
      responses: ACCEPTED,
    },
    async ({ params: { id }, body }, response) =>
      accept(response, services, await conversations.requestAnalysis(id, body)),
  );

  routes.add(
    'patch',
    `${PATH}/turns/:turn`,
    {
      operationId: 'assignTurn',
      summary: 'Give a turn to someone else',
      params: TurnParams,
      body: TurnBody,
      responses: CORRECTED,
    },
    async ({ params: { id, turn }, body: { to, version } }, response) =>
      sendDetails(response, services, await conversations.assignTurn(id, turn, to, { version })),
  );

  routes.add(
    'post',
    `${PATH}/voices/:voice/join`,
    {
      operationId: 'joinVoicesInConversation',
      summary: "Give all of a voice's turns in this conversation to another voice",
      params: ConversationVoiceParams,
      body: JoinBody.extend(VersionBody.shape),
      responses: CORRECTED,
    },
    async ({ params: { id, voice }, body: { into, version } }, response) =>
      sendDetails(response, services, await conversations.joinVoices(id, voice, into, { version })),
  );

  routes.add(
    'post',
    `${PATH}/voices/:voice/split`,
    {
      operationId: 'splitVoice',
      summary: 'Undo a wrong link: here the voice gets an id of its own, and loses its name',
      params: ConversationVoiceParams,
      body: VersionBody,
      responses: CORRECTED,
    },
    async ({ params: { id, voice }, body }, response) => {
      await voices.split(voice, id, body);
      await sendDetails(response, services, await conversations.show(id));
    },
  );
}
