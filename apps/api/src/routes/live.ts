import { EventEmitter } from 'node:events';
import type { Response } from 'express';
import { z } from 'zod';
import { Capacity } from '../guards/capacity.js';
import { requireAccess } from '../guards/keys.js';
import { Connection, errorMessage } from '../live/connection.js';
import { LiveSession } from '../live/session.js';
import { readMedia, readStart, TWILIO_FORMAT } from '../live/twilio.js';
import { invalid, noteProblem } from '../problems.js';
import { KEY_PROTOCOL_PREFIX, LIVE_PROTOCOL, type LiveMessage } from '../protocol.js';
import { parse, type Routes } from '../routing.js';
import { CallParams, LiveQuery, TwilioParameters } from '../schemas/requests.js';
import type { Services } from '../services.js';

const END_MESSAGE = /^\s*\{\s*"type"\s*:\s*"end"\s*\}\s*$/;

const OPEN = { 101: { description: 'The WebSocket is open' } };

const LIVE = `Send PCM as binary messages of up to 1 MB, then the text \`{"type":"end"}\`. \
Each message back is JSON whose \`type\` is \`start\`, \`turn\`, \`named\`, \`saving\`, \`progress\`, \
\`closing\`, \`summary\` or \`error\`. \
A browser sends the key by offering the subprotocols \`${LIVE_PROTOCOL}\` and \
\`${KEY_PROTOCOL_PREFIX}<the key in base64url>\`.`;

const TWILIO = `The key is the stream's custom parameter \`key\`. The options of \`/v1/live\` \
may be custom parameters too, and \`reply=false\` keeps the events off Twilio's socket.`;

async function* readPcm(connection: Connection): AsyncGenerator<Uint8Array> {
  for (let message; (message = await connection.receive()) !== undefined;) {
    if (typeof message !== 'string') yield message;
    else if (END_MESSAGE.test(message)) return;
    else throw invalid('Send PCM as binary messages, then {"type":"end"}.');
  }
}

/** Once the WebSocket is open, an error goes there. An HTTP answer would cut that message off. */
async function converse(
  response: Response,
  { settings, closing }: Services,
  talk: (connection: Connection) => Promise<void>,
): Promise<void> {
  const connection = new Connection(response, settings.stallSeconds);
  try {
    await talk(connection);
    connection.close(closing.aborted ? 'goingAway' : 'normal');
  } catch (error) {
    noteProblem(error, response);
    connection.fail(error);
  }
}

export function addLiveRoute(routes: Routes, services: Services): void {
  routes.add(
    'get',
    '/v1/live',
    {
      operationId: 'trackLive',
      summary: 'Follow who is speaking, over a WebSocket',
      description: LIVE,
      access: 'recognition',
      query: LiveQuery,
      responses: OPEN,
    },
    async ({ query }, response) => {
      if (query.save) requireAccess(response.locals.access, 'full');
      await services.streams.admit(() =>
        converse(response, services, (connection) =>
          new LiveSession(connection, query, services).run(readPcm(connection)),
        ),
      );
    },
  );
}

/** Twilio has no use for the events, so the program that took the call follows them apart. */
export function addTwilioRoutes(
  { open, keyed }: { open: Routes; keyed: Routes },
  services: Services,
): void {
  const { keys, streams, settings, closing } = services;
  const calls = new EventEmitter<Record<`call ${string}`, [LiveMessage]>>().setMaxListeners(0);
  // Counted apart, so that those who have shown no key take no stream's place.
  const arrivals = new Capacity(settings.maxStreams, 'calls that are starting');

  open.add(
    'get',
    '/v1/twilio',
    {
      operationId: 'trackTwilioStream',
      summary: 'Follow who is speaking in a call, from Twilio Media Streams',
      description: TWILIO,
      responses: OPEN,
    },
    (_input, response) =>
      converse(response, services, async (connection) => {
        const start = await arrivals.admit(() => readStart(connection));
        const access = await keys.accessOf(start.customParameters.key, response.req);
        requireAccess(access, 'recognition');
        const { reply = true, ...choices } = parse(TwilioParameters, start.customParameters);
        if (choices.save) requireAccess(access, 'full');

        const publish = (message: LiveMessage): boolean =>
          calls.emit(`call ${start.callSid}`, message);
        const notify = (message: LiveMessage): void => {
          publish(message);
          if (reply && (choices.progress || message.type !== 'progress')) {
            connection.notify(message);
          }
        };
        const session = new LiveSession(
          connection,
          {
            title: `Call ${start.callSid}`,
            ...choices,
            ...TWILIO_FORMAT,
            channels: start.tracks.length,
            progress: true,
          },
          services,
          { notify, send: async (message) => notify(message), outlivesClient: true },
        );
        await streams
          .admit(() => session.run(readMedia(connection, start)))
          .catch((error: unknown) => {
            publish(errorMessage(error));
            throw error;
          });
      }),
  );

  keyed.add(
    'get',
    '/v1/twilio/:callSid/events',
    {
      operationId: 'followCall',
      summary: "Get a call's events from now on, as server-sent events",
      access: 'recognition',
      params: CallParams,
      responses: {
        200: {
          description: 'The messages of `/v1/live`',
          content: { 'text/event-stream': { schema: z.string() } },
        },
      },
    },
    ({ params: { callSid } }, response) => {
      let hasBegun = false;
      const forward = (message: LiveMessage): void => {
        hasBegun = true;
        response.write(`data: ${JSON.stringify(message)}\n\n`);
        if (message.type === 'summary' || message.type === 'error') end();
      };
      const endIfIdle = (): void => void (hasBegun || end());
      const end = (): void => {
        calls.off(`call ${callSid}`, forward);
        closing.removeEventListener('abort', endIfIdle);
        response.end();
      };
      calls.on(`call ${callSid}`, forward);
      closing.addEventListener('abort', endIfIdle);
      response.once('close', end).once('timeout', end);
      response.type('text/event-stream').set('X-Accel-Buffering', 'no').flushHeaders();
    },
  );
}
