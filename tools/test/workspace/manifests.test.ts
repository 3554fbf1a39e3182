import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { manifestOf, PROJECTS, ROOT } from '../support.js';

it('lists in the root package exactly what the packages inside it depend on', () => {
  const needed = PROJECTS.flatMap((project) => Object.entries(manifestOf(project).dependencies))
    .filter(([name]) => !name.startsWith('@whospoke/'))
    .map((entry) => entry.join('@'));
  const listed = Object.entries(manifestOf('.').dependencies).map((entry) => entry.join('@'));
  expect(new Set(listed)).toEqual(new Set(needed));
});

it('ties the lock file to no registry', () => {
  expect(readFileSync(join(ROOT, 'package-lock.json'), 'utf8')).not.toMatch(/"resolved": "\w+:/);
});
