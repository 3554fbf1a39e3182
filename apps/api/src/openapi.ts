import { OpenApiGeneratorV31 } from '@asteasolutions/zod-to-openapi';
import { description, version } from '../package.json';
import type { Routes } from './routing.js';

export function openApiDocument(documented: readonly Routes[]): object {
  const generator = new OpenApiGeneratorV31([
    {
      type: 'component',
      componentType: 'securitySchemes',
      name: 'key',
      component: { type: 'http', scheme: 'bearer', description: 'WHOSPOKE_API_KEY, if it is set' },
    },
    ...documented.flatMap(({ registry }) => registry.definitions),
  ]);
  return generator.generateDocument({
    openapi: '3.1.0',
    info: { title: 'whospoke', description, version },
  });
}
