import { OpenAPIRegistry, type RouteConfig } from '@asteasolutions/zod-to-openapi';
import { json, Router, type Response } from 'express';
import { z } from 'zod';
import { HttpError, invalid } from './problems.js';
import { Problem } from './schemas/results.js';

type Responses = RouteConfig['responses'];

interface Operation<Params, Query, Body> {
  readonly operationId: string;
  readonly summary: string;
  readonly description?: string;
  readonly params?: Params;
  readonly query?: Query;
  readonly body?: Body;
  /** The body is audio, which the handler receives through `Uploads`. */
  readonly takesAudio?: true;
  readonly responses: Responses;
}

type Handler<Params, Query, Body> = (
  input: { params: z.output<Params>; query: z.output<Query>; body: z.output<Body> },
  response: Response,
) => Promise<unknown> | unknown;

export const BINARY = { type: 'string', format: 'binary' } as const;

const AUDIO_CONTENT = {
  'application/octet-stream': { schema: BINARY },
  'multipart/form-data': {
    schema: z.object({ audio: z.string().meta({ format: 'binary' }) }),
  },
};

export function jsonOf(schema: z.ZodType, description: string): Responses[string] {
  return { description, content: { 'application/json': { schema } } };
}

/** Routes that are each declared once, for Express, for validation and for the OpenAPI document. */
export class Routes {
  readonly router = Router();
  readonly registry = new OpenAPIRegistry();

  constructor(private readonly access: 'open' | 'keyed') {}

  /** `path` is written as for Express, such as `/v1/speakers/:name`. */
  add<Params extends z.ZodObject, Query extends z.ZodObject, Body extends z.ZodType>(
    method: 'get' | 'post' | 'patch' | 'delete',
    path: string,
    operation: Operation<Params, Query, Body>,
    handle: Handler<Params, Query, Body>,
  ): void {
    const { params, query, body, takesAudio, responses, ...documentation } = operation;
    const content = takesAudio ? AUDIO_CONTENT : body && { 'application/json': { schema: body } };
    this.registry.registerPath({
      ...documentation,
      method,
      path: path.replace(/:(\w+)/g, '{$1}'),
      security: this.access === 'keyed' ? [{ key: [] }] : [],
      request: { params, query, body: content && { required: true, content } },
      responses: {
        ...responses,
        default: {
          description: 'A refusal or a failure',
          content: { 'application/problem+json': { schema: Problem } },
        },
      },
    });
    const parsers = body ? [json({ type: () => true, limit: '16kb' })] : [];
    this.router[method](path, ...parsers, async (request, response) => {
      const input = {
        params: parse(params, request.params),
        query: parse(query, request.query),
        body: parse(body, request.body),
      };
      await handle(input, response);
    });
  }
}

function parse<Schema extends z.ZodType>(
  schema: Schema | undefined,
  value: unknown,
): z.output<Schema> {
  const result = schema?.safeParse(value);
  if (!result?.error) return result?.data as z.output<Schema>;
  const faults = result.error.issues.map(({ path, message }) =>
    [...path.slice(0, 1), message].join(': '),
  );
  throw invalid(`${faults.join('; ')}.`);
}

export function refuseUnknownRoute(): never {
  throw new HttpError(404, 'route-not-found', 'No such method and path. /openapi.json lists them.');
}
