import { expect } from 'vitest';
import { ConversationDetails } from '../../src/schemas/results.js';
import { demo } from './audio.js';
import { PATIENTLY, type Server } from './server.js';

export const send = (server: Server, method: string, path: string, body: object) =>
  server.call(method, path, JSON.stringify(body));

/** The conversation once its job is over, checked against the schema that OpenAPI shows. */
export async function analyzed(server: Server, id: string) {
  const show = async () => (await server.call('GET', `/v1/conversations/${id}`)).body;
  await expect.poll(async () => (await show()).job, PATIENTLY).toBeNull();
  const body = await show();
  expect(ConversationDetails.parse(body)).toEqual(body);
  return body;
}

export async function saved(server: Server, query = '', audio = demo('conversation.opus')) {
  return analyzed(server, (await server.call('POST', `/v1/conversations${query}`, audio)).body.id);
}

export async function keptAudio(server: Server, id: string) {
  return Buffer.from(await (await server.fetch(`/v1/conversations/${id}/audio`)).arrayBuffer());
}
