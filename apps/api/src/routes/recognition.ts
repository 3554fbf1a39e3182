// Work on an upload that is answered at once, and of which nothing is kept.
import type { ClipEmbedding as Embedding } from '@whospoke/pipeline';
import { z } from 'zod';
import { candidates } from '../candidates.js';
import { checkFormat, filesOf, readTranscript, sendTimeline } from '../downloads.js';
import { invalid } from '../problems.js';
import { jsonOf, type Routes } from '../routing.js';
import {
  CompareQuery,
  DiarizeQuery,
  EmbedQuery,
  FORMATS,
  IdentifyQuery,
  SpeakerParams,
  TrackQuery,
  VerifyQuery,
} from '../schemas/requests.js';
import {
  ClipEmbedding,
  Comparison,
  Identification,
  Timeline,
  Transcript,
  VoiceEmbeddings,
} from '../schemas/results.js';
import type { Services } from '../services.js';

const withPlainVector = (embedding: Embedding): object => ({
  ...embedding,
  vector: [...embedding.vector],
});

export function addRecognitionRoutes(routes: Routes, services: Services): void {
  const { store, uploads, defaultMethod } = services;
  const { maxSeconds } = services.settings;

  routes.add(
    'post',
    '/v1/identify',
    {
      operationId: 'identify',
      summary: 'Say who speaks in a clip',
      access: 'recognition',
      query: IdentifyQuery,
      files: ['audio'],
      responses: { 200: jsonOf(Identification, 'The decision, which may be `unknown`') },
    },
    async ({ query: { method, speakers, ...rest } }, response) => {
      const options = { ...rest, maxSeconds, speakers: await candidates(store, speakers) };
      response.json(
        await uploads.run(response, (audio) => ({ kind: 'identify', method, audio, options })),
      );
    },
  );

  routes.add(
    'post',
    '/v1/verify/:name',
    {
      operationId: 'verify',
      summary: 'Say whether a clip is of the speaker that it claims to be',
      access: 'recognition',
      params: SpeakerParams,
      query: VerifyQuery,
      files: ['audio'],
      responses: { 200: jsonOf(Identification, 'Accepted only if the status is `recognized`') },
    },
    async ({ params: { name: speaker }, query: { method, ...rest } }, response) => {
      const options = { ...rest, maxSeconds };
      response.json(
        await uploads.run(response, (audio) => ({
          kind: 'verify',
          method,
          speaker,
          audio,
          options,
        })),
      );
    },
  );

  for (const [kind, summary, query] of [
    ['track', 'Say when each enrolled speaker talks in a recording', TrackQuery],
    ['diarize', 'Tell the voices in a recording apart, enrolled or not', DiarizeQuery],
  ] as const) {
    routes.add(
      'post',
      `/v1/${kind}`,
      {
        operationId: kind,
        summary,
        description:
          "With a form's `transcript` (Whisper's JSON, SRT or WebVTT), its words come back with their speakers.",
        access: 'recognition',
        query,
        files: ['audio', 'transcript?'],
        responses: filesOf(
          FORMATS,
          z.union([Timeline, Transcript]),
          'Who spoke when, in the format asked for',
        ),
      },
      async ({ query }, response) => {
        const { method, speakers, format, name, textEncoding, waveform: isDrawn, ...rest } = query;
        const options = { ...rest, maxSeconds, speakers: await candidates(store, speakers) };
        const waveform = format === 'html' || (format === 'json' && isDrawn);
        await uploads.use(response, 2, async (files, run) => {
          const words =
            files.length > 1 ? files.find(({ field }) => field === 'transcript') : undefined;
          if (files.length > 1 && !words) {
            throw invalid('Send one recording.', 'A second file must be the field "transcript".');
          }
          checkFormat(format, words !== undefined);
          const { transcript } = words ? await readTranscript(words, { textEncoding }) : {};
          const audio = files.find((file) => file !== words)!.content;
          const timeline = await run({ kind, method, audio, options, waveform });
          const excerpt = options.end !== undefined;
          sendTimeline(response, timeline, {
            format,
            name,
            transcript,
            excerpt,
            waveform: timeline.waveform,
          });
        });
      },
    );
  }

  routes.add(
    'post',
    '/v1/compare',
    {
      operationId: 'compare',
      summary: 'Say whether two clips are of one person',
      access: 'recognition',
      query: CompareQuery,
      files: ['first', 'second'],
      responses: { 200: jsonOf(Comparison, 'The decision') },
    },
    async ({ query: { method, ...rest } }, response) => {
      const comparison = await uploads.use(response, 2, ([first, second], run) => {
        if (!second) {
          throw invalid('A comparison needs two clips.', 'Send both in a multipart form.');
        }
        const clips = [first.content, second.content] as const;
        return run({ kind: 'compare', method, clips, options: { ...rest, maxSeconds } });
      });
      response.json(comparison);
    },
  );

  routes.add(
    'post',
    '/v1/embed',
    {
      operationId: 'embed',
      summary: 'Get a unit vector for a clip, or for each voice in a recording',
      query: EmbedQuery,
      files: ['audio'],
      responses: {
        200: jsonOf(z.union([ClipEmbedding, VoiceEmbeddings]), 'The second with `diarize=true`'),
      },
    },
    async ({ query: { method = defaultMethod, diarize, ...rest } }, response) => {
      const job = { method, options: { ...rest, maxSeconds } };
      if (!diarize) {
        const embedding = await uploads.run(response, (audio) => ({
          kind: 'embed',
          audio,
          ...job,
        }));
        return response.json(withPlainVector(embedding));
      }
      const voices = await uploads.run(response, (audio) => ({
        kind: 'embedVoices',
        audio,
        ...job,
      }));
      const { warnings } = voices as { warnings?: object[] };
      return response.json({
        voices: voices.map(withPlainVector),
        method: voices[0]?.method ?? method,
        warnings,
      });
    },
  );
}
