import { z } from 'zod';
import { jsonOf, type Routes } from '../routing.js';
import { ConversationParams as params } from '../schemas/requests.js';
import { Job } from '../schemas/results.js';
import type { Services } from '../services.js';

export function addJobRoutes(routes: Routes, { conversations, analyses }: Services): void {
  routes.add(
    'get',
    '/v1/jobs',
    {
      operationId: 'listJobs',
      summary: 'List the analyses that are waiting or running',
      responses: { 200: jsonOf(z.array(Job), 'Newest first') },
    },
    async (_input, response) => {
      const pending = await conversations.list({ state: 'pending' });
      response.json(pending.map((conversation) => analyses.jobOf(conversation)));
    },
  );

  routes.add(
    'get',
    '/v1/jobs/:id',
    {
      operationId: 'showJob',
      summary: "Follow a conversation's analysis",
      params,
      responses: { 200: jsonOf(Job, 'The job') },
    },
    async ({ params: { id } }, response) =>
      response.json(analyses.jobOf(await conversations.show(id))),
  );

  routes.add(
    'delete',
    '/v1/jobs/:id',
    {
      operationId: 'cancelJob',
      summary: 'Cancel an analysis',
      description:
        'The audio stays. So does an earlier analysis, whose job is then shown as `done`.',
      params,
      responses: { 200: jsonOf(Job, 'The job') },
    },
    async ({ params: { id } }, response) => {
      const conversation = await conversations.cancel(id);
      analyses.stop(id);
      response.json(analyses.jobOf(conversation));
    },
  );
}
