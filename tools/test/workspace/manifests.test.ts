import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { LICENCES_PAGE, licencesPage } from '../../src/package/licences.js';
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

it('makes the native runtime optional for the root package, as it is for each command', () => {
  for (const app of ['apps/cli', 'apps/api']) {
    expect(manifestOf(app).optionalDependencies).toEqual(manifestOf('.').optionalDependencies);
  }
});

it('lists the licence of every package, and explains each that is copyleft', () => {
  const page = readFileSync(LICENCES_PAGE, 'utf8');
  expect(page, 'npm run tool -- tools/src/package/licences.ts').toBe(licencesPage());
  const copyleft = page
    .match(/^- .*(GPL|MPL).*:\*\*.*/gm)!
    .flatMap((line) => line.match(/`.+?`/g)!);
  for (const name of copyleft) expect(page).toContain(`| ${name} `);
});
