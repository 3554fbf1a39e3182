import { WORKING_RATE } from '@whospoke/pipeline';
import type { Response } from 'express';
import { WebSocketServer, type WebSocket } from 'ws';
import { candidates } from '../candidates.js';
import { hungUp } from '../guards/patience.js';
import { LiveSession } from '../live-session.js';
import { HttpError, invalid, noteProblem } from '../problems.js';
import { KEY_PROTOCOL_PREFIX, LIVE_PROTOCOL } from '../protocol.js';
import type { Routes } from '../routing.js';
import { LiveQuery } from '../schemas/requests.js';
import type { Services } from '../services.js';

const MAX_MESSAGE_BYTES = 1_000_000;

const DESCRIPTION = `Send PCM as binary messages of up to 1 MB, then the text \`{"type":"end"}\`. \
Each message back is JSON whose \`type\` is \`start\`, \`turn\`, \`summary\` or \`error\`. \
A browser sends the key by offering the subprotocols \`${LIVE_PROTOCOL}\` and \
\`${KEY_PROTOCOL_PREFIX}<the key in base64url>\`.`;

export function addLiveRoute(routes: Routes, services: Services): void {
  const { store, pool, streams, settings, closing } = services;
  const handshakes = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: MAX_MESSAGE_BYTES,
    // Left alone, the server would pick the first one offered, which may be the key.
    handleProtocols: (offered) => offered.has(LIVE_PROTOCOL) && LIVE_PROTOCOL,
  }).on('wsClientError', ({ message }) => {
    throw invalid(`${message}.`);
  });

  routes.add(
    'get',
    '/v1/live',
    {
      operationId: 'trackLive',
      summary: 'Follow who is speaking, over a WebSocket',
      description: DESCRIPTION,
      query: LiveQuery,
      responses: { 101: { description: 'The WebSocket is open' } },
    },
    async ({ query: { sampleRate = WORKING_RATE, channels, encoding, ...choices } }, response) => {
      const speakers = await candidates(store, choices.speakers);
      const options = { ...choices, speakers, maxSeconds: settings.maxSeconds };
      await streams.admit(async () => {
        const session = new LiveSession(
          accept(handshakes, response),
          settings.stallSeconds,
          closing,
        );
        // The session tells the client of an error. An HTTP answer now would cut that message off.
        await session
          .run((pcm, signal) =>
            pool.trackLive({ pcm, sampleRate, channels, encoding }, { ...options, signal }),
          )
          .catch((error: unknown) => noteProblem(error, response));
      });
    },
  );
}

function accept(handshakes: WebSocketServer, response: Response): WebSocket {
  const request = response.req;
  if (request.get('upgrade')?.toLowerCase() !== 'websocket') {
    const headers = { Upgrade: 'websocket' };
    throw new HttpError(426, 'upgrade-required', 'This path takes a WebSocket.', headers);
  }
  let accepted: WebSocket | undefined;
  handshakes.handleUpgrade(
    request,
    request.socket,
    Buffer.alloc(0),
    (socket) => (accepted = socket),
  );

  if (!accepted) throw hungUp();
  response.status(101);
  return accepted;
}
