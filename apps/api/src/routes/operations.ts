import { METHOD_INFO } from '@whospoke/pipeline';
import type { Registry } from 'prom-client';
import { openApiDocument } from '../openapi.js';
import { jsonOf, type Routes } from '../routing.js';
import { Capabilities, Health } from '../schemas/results.js';
import type { Services } from '../services.js';
import { z } from 'zod';
import { HttpError } from '../problems.js';

export function addHealthRoutes(routes: Routes, { store }: Services): void {
  routes.add(
    'get',
    '/healthz',
    {
      operationId: 'checkHealth',
      summary: 'Whether the process answers',
      responses: { 200: jsonOf(Health, 'It does') },
    },
    (_input, response) => response.json({ status: 'ok' }),
  );

  routes.add(
    'get',
    '/readyz',
    {
      operationId: 'checkReadiness',
      summary: 'Whether the store answers too',
      responses: { 200: jsonOf(Health, 'It does') },
    },
    async (_input, response) => {
      // Anyone may ask, so the cause, which names the store, goes only to the log.
      await store.revision().catch((error: unknown) => {
        response.locals.error = error;
        throw new HttpError(503, 'store-unavailable', 'The store does not answer.');
      });
      response.json({ status: 'ok' });
    },
  );
}

export function addSessionRoute(routes: Routes, { keys }: Services): void {
  routes.add(
    'post',
    '/v1/session',
    {
      operationId: 'openSession',
      summary: "Get a cookie for a page's players and links, which cannot send the key",
      description:
        'It fetches audio, timelines and transcripts by their ids, and does nothing else.',
      responses: { 204: { description: 'The cookie is set' } },
    },
    (_input, response) => response.set('Set-Cookie', keys.cookieFor(response.req)).sendStatus(204),
  );
}

export function addIntrospectionRoutes(
  routes: Routes,
  { settings, methods, defaultMethod }: Services,
  { metrics, documented }: { metrics: Registry; documented: readonly Routes[] },
): void {
  routes.add(
    'get',
    '/v1/capabilities',
    {
      operationId: 'showCapabilities',
      summary: "This server's methods and limits",
      access: 'recognition',
      responses: { 200: jsonOf(Capabilities, 'The methods and limits') },
    },
    (_input, response) => {
      const { maxMegabytes, maxSeconds } = settings;
      const methodTitles = Object.fromEntries(
        methods.map((name) => [name, METHOD_INFO[name].title]),
      );
      const { access } = response.locals;
      response.json({ methods, methodTitles, defaultMethod, maxMegabytes, maxSeconds, access });
    },
  );

  routes.add(
    'get',
    '/metrics',
    {
      operationId: 'showMetrics',
      summary: 'Metrics for Prometheus',
      responses: {
        200: { description: 'The metrics', content: { 'text/plain': { schema: z.string() } } },
      },
    },
    async (_input, response) => response.type(metrics.contentType).send(await metrics.metrics()),
  );

  routes.add(
    'get',
    '/openapi.json',
    {
      operationId: 'showOpenApi',
      summary: 'This document',
      access: 'recognition',
      responses: { 200: jsonOf(z.looseObject({}), 'OpenAPI 3.1') },
    },
    (_input, response) => response.json(openApiDocument(documented)),
  );
}
