import { METHOD_NAMES } from '@whospoke/pipeline';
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

export function addIntrospectionRoutes(
  routes: Routes,
  { settings }: Services,
  { metrics, documented }: { metrics: Registry; documented: readonly Routes[] },
): void {
  routes.add(
    'get',
    '/v1/capabilities',
    {
      operationId: 'showCapabilities',
      summary: "This server's methods and limits",
      responses: { 200: jsonOf(Capabilities, 'The methods and limits') },
    },
    (_input, response) => {
      const { method, maxMegabytes, maxSeconds } = settings;
      response.json({ methods: METHOD_NAMES, defaultMethod: method, maxMegabytes, maxSeconds });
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
      responses: { 200: jsonOf(z.looseObject({}), 'OpenAPI 3.1') },
    },
    (_input, response) => response.json(openApiDocument(documented)),
  );
}
