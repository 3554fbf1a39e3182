import { fileURLToPath } from 'node:url';
import express, { type Express } from 'express';
import helmet from 'helmet';
import { refuseOtherSites } from './guards/loopback.js';
import { answerWithProblem } from './problems.js';
import { addConversationRoutes } from './routes/conversations.js';
import { addJobRoutes } from './routes/jobs.js';
import { addLiveRoute, addTwilioRoutes } from './routes/live.js';
import { addHealthRoutes, addIntrospectionRoutes, addSessionRoute } from './routes/operations.js';
import { addRecognitionRoutes } from './routes/recognition.js';
import { addSpeakerRoutes } from './routes/speakers.js';
import { addVoiceRoutes } from './routes/voices.js';
import { refuseUnknownRoute, Routes } from './routing.js';
import type { Services } from './services.js';
import { createTelemetry } from './telemetry.js';

const PAGE_FOLDER = fileURLToPath(new URL('web', import.meta.url));

const securityHeaders = helmet({
  contentSecurityPolicy: {
    useDefaults: false,
    directives: {
      defaultSrc: ["'self'"],
      // The page counts speech with dsp's WebAssembly kernel. This does not allow `eval`.
      scriptSrc: ["'self'", "'wasm-unsafe-eval'"],
      mediaSrc: ["'self'", 'blob:'],
      baseUri: ["'none'"],
      formAction: ["'none'"],
      frameAncestors: ["'none'"],
    },
  },
  // TLS is the proxy's business.
  strictTransportSecurity: false,
});

export function createApp(services: Services): Express {
  const { key, proxies } = services.settings;
  const { metrics, observe } = createTelemetry(services);

  const open = new Routes('open');
  addHealthRoutes(open, services);
  const keyed = new Routes('keyed');
  addRecognitionRoutes(keyed, services);
  addLiveRoute(keyed, services);
  addTwilioRoutes({ open, keyed }, services);
  addSpeakerRoutes(keyed, services);
  addConversationRoutes(keyed, services);
  addJobRoutes(keyed, services);
  addVoiceRoutes(keyed, services);
  addSessionRoute(keyed, services);
  addIntrospectionRoutes(keyed, services, { metrics, documented: [keyed, open] });

  const app = express().set('trust proxy', proxies).set('etag', false);
  app.use(observe, securityHeaders);
  if (!key) app.use(refuseOtherSites);
  app.use(open.router, express.static(PAGE_FOLDER));
  app.use(services.keys.authenticate);
  app.use((_request, response, next) => {
    // Names and voices must not outlive their erasure in a cache.
    response.set('Cache-Control', 'no-store');
    next();
  });
  app.use(keyed.router, refuseUnknownRoute, answerWithProblem);
  return app;
}
