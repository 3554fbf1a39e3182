import type { Timeline as Turns } from '@whospoke/pipeline';
import type { Envelope } from '@whospoke/pipeline/charts';
import { TIMELINE_FILES, formatTimeline, type TimelineFormat } from '@whospoke/pipeline/formats';
import type { Job, JobAudio, JobResult } from '@whospoke/pipeline/node';
import type { Response } from 'express';
import { z } from 'zod';
import { candidates } from '../candidates.js';
import { jsonOf, type Routes } from '../routing.js';
import {
  DiarizeQuery,
  IdentifyQuery,
  SpeakerParams,
  TrackQuery,
  VerifyQuery,
} from '../schemas/requests.js';
import { Identification, Timeline } from '../schemas/results.js';
import type { Services } from '../services.js';

const TIMELINE = {
  200: {
    description: 'Who spoke when, in the format asked for',
    content: {
      ...Object.fromEntries(
        Object.values(TIMELINE_FILES).map(({ mediaType }) => [mediaType, { schema: z.string() }]),
      ),
      'application/json': { schema: Timeline },
    },
  },
};

export function addRecognitionRoutes(routes: Routes, services: Services): void {
  const { store, pool, uploads } = services;
  const { maxSeconds } = services.settings;

  function run<J extends Job>(
    response: Response,
    jobFor: (audio: JobAudio) => J,
  ): Promise<JobResult<J>> {
    return uploads.use(response, 1, ([{ audio }], signal) => pool.run(jobFor(audio), { signal }));
  }

  routes.add(
    'post',
    '/v1/identify',
    {
      operationId: 'identify',
      summary: 'Say who speaks in a clip',
      query: IdentifyQuery,
      takesAudio: true,
      responses: { 200: jsonOf(Identification, 'The decision, which may be `unknown`') },
    },
    async ({ query: { method, speakers, ...rest } }, response) => {
      const options = { ...rest, maxSeconds, speakers: await candidates(store, speakers) };
      response.json(await run(response, (audio) => ({ kind: 'identify', method, audio, options })));
    },
  );

  routes.add(
    'post',
    '/v1/verify/:name',
    {
      operationId: 'verify',
      summary: 'Say whether a clip is of the speaker that it claims to be',
      params: SpeakerParams,
      query: VerifyQuery,
      takesAudio: true,
      responses: { 200: jsonOf(Identification, 'Accepted only if the status is `recognized`') },
    },
    async ({ params: { name: speaker }, query: { method, ...rest } }, response) => {
      const options = { ...rest, maxSeconds };
      response.json(
        await run(response, (audio) => ({ kind: 'verify', method, speaker, audio, options })),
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
      { operationId: kind, summary, query, takesAudio: true, responses: TIMELINE },
      async ({ query: { method, speakers, format, name, waveform: drawn, ...rest } }, response) => {
        const options = { ...rest, maxSeconds, speakers: await candidates(store, speakers) };
        const waveform = format === 'html' || (format === 'json' && drawn);
        const timeline = await run(response, (audio) => ({
          kind,
          method,
          audio,
          options,
          waveform,
        }));
        sendTimeline(response, timeline, format, name);
      },
    );
  }
}

function sendTimeline(
  response: Response,
  timeline: Turns & { waveform?: Envelope },
  format: TimelineFormat,
  name: string,
): void {
  const text = formatTimeline(timeline, format, { name, waveform: timeline.waveform, saved: true });
  response.type(TIMELINE_FILES[format].mediaType).send(text);
}
