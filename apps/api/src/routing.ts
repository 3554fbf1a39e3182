import {
  OpenAPIRegistry,
  type RouteConfig,
  type ZodContentObject,
} from '@asteasolutions/zod-to-openapi';
import { json, Router, type Response } from 'express';
import { z } from 'zod';
import { requireAccess, type Access } from './guards/keys.js';
import { HttpError, invalid } from './problems.js';
import { Problem } from './schemas/results.js';

export type Responses = RouteConfig['responses'];

interface Operation<Params, Query, Body> {
  readonly operationId: string;
  readonly summary: string;
  readonly description?: string;
  readonly params?: Params;
  readonly query?: Query;
  readonly body?: Body;
  /** The fields of the files that the handler receives through `Uploads`. `?` ends an optional one. */
  readonly files?: readonly string[];
  /** Who may use it, besides those with the full key. */
  readonly access?: Access;
  readonly responses: Responses;
}

type Handler<Params, Query, Body> = (
  input: { params: z.output<Params>; query: z.output<Query>; body: z.output<Body> },
  response: Response,
) => Promise<unknown> | unknown;

const SECURITY: Record<Access, RouteConfig['security']> = {
  full: [{ key: [] }],
  recognition: [{ key: [] }, { recognitionKey: [] }],
  media: [{ key: [] }, { cookie: [] }],
};

export const BINARY = { type: 'string', format: 'binary' } as const;

export const ERASED = { 204: { description: 'Erased' } };

/** One file may be the raw body too. */
function contentOf(files: readonly string[]): ZodContentObject {
  const file = z.string().meta({ format: 'binary' });
  const fields = files.map((name) =>
    name.endsWith('?') ? [name.slice(0, -1), file.optional()] : [name, file],
  );
  const isSingle = files.filter((name) => !name.endsWith('?')).length === 1;
  return {
    ...(isSingle && { 'application/octet-stream': { schema: BINARY } }),
    'multipart/form-data': { schema: z.object(Object.fromEntries(fields)) },
  };
}

export function jsonOf(schema: z.ZodType, description: string): Responses[string] {
  return { description, content: { 'application/json': { schema } } };
}

/** Routes that are each declared once, for Express, for validation and for the OpenAPI document. */
export class Routes {
  readonly router = Router();
  readonly registry = new OpenAPIRegistry();

  constructor(private readonly kind: 'open' | 'keyed') {}

  /** `path` is written as for Express, such as `/v1/speakers/:name`. */
  add<Params extends z.ZodObject, Query extends z.ZodObject, Body extends z.ZodType>(
    method: 'get' | 'post' | 'put' | 'patch' | 'delete',
    path: string,
    operation: Operation<Params, Query, Body>,
    handle: Handler<Params, Query, Body>,
  ): void {
    const { params, query, body, files, access = 'full', responses, ...documentation } = operation;
    const content = files ? contentOf(files) : body && { 'application/json': { schema: body } };
    this.registry.registerPath({
      ...documentation,
      method,
      path: path.replace(/:(\w+)/g, '{$1}'),
      security: this.kind === 'keyed' ? SECURITY[access] : [],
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
      if (this.kind === 'keyed') requireAccess(response.locals.access, access);
      const input = {
        params: parse(params, request.params),
        query: parse(query, request.query),
        body: parse(body, request.body),
      };
      await handle(input, response);
    });
  }
}

export function parse<Schema extends z.ZodType>(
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
  throw new HttpError(404, 'route-not-found', 'The server has no such route.', {
    hint: '/openapi.json lists the methods and paths.',
  });
}
