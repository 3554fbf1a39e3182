import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT } from '../support.js';

const inFolder = (folder: string) =>
  readdirSync(join(ROOT, folder)).map((name) => join(folder, name));
const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');

const PAGES = [
  ...inFolder('.'),
  ...inFolder('docs'),
  ...[...inFolder('packages'), ...inFolder('apps')].flatMap(inFolder),
].filter((path) => path.endsWith('.md'));

/** As GitHub makes them. */
const anchorsOf = (page: string) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

it.each(PAGES)('%s links only to pages and headings that exist', (page) => {
  const links = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)];
  const broken = links.filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
