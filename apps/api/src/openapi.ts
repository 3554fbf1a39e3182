import { OpenApiGeneratorV31 } from '@asteasolutions/zod-to-openapi';
import { description, version } from '../package.json';
import type { Routes } from './routing.js';

const SCHEMES = {
  key: {
    type: 'http',
    scheme: 'bearer',
    description: "WHOSPOKE_API_KEY, or else the server's token",
  },
  recognitionKey: { type: 'http', scheme: 'bearer', description: 'WHOSPOKE_RECOGNITION_KEY' },
  cookie: {
    type: 'apiKey',
    in: 'cookie',
    name: 'whospoke',
    description: 'From `POST /v1/session`. Its name ends with any port',
  },
} as const;

export function openApiDocument(documented: readonly Routes[]): object {
  const generator = new OpenApiGeneratorV31([
    ...Object.entries(SCHEMES).map(
      ([name, component]) =>
        ({ type: 'component', componentType: 'securitySchemes', name, component }) as const,
    ),
    ...documented.flatMap(({ registry }) => registry.definitions),
  ]);
  return generator.generateDocument({
    openapi: '3.1.0',
    info: { title: 'whospoke', description, version },
  });
}
