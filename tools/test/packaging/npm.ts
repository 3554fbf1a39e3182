import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { manifestOf, PROJECTS, ROOT, run } from '../support.js';

/** An install downloads, and may build, while other tests share the machine. */
export const PATIENTLY = { testTimeout: 900_000, hookTimeout: 900_000 };

/** Makes an empty folder a project with these dependencies. */
export async function install(folder: string, ...specs: string[]) {
  writeFileSync(join(folder, 'package.json'), '{ "private": true, "type": "module" }');
  // As the manual says. Otherwise the runtime's install script reaches beyond the registry.
  await run(
    folder,
    'env',
    'ONNXRUNTIME_NODE_INSTALL=skip',
    'npm',
    'install',
    '--prefer-offline',
    '--no-audit',
    '--no-fund',
    ...specs,
  );
  return folder;
}

/** Packs built projects of this checkout, and gives the path of each one's tarball. */
export async function pack(projects: string[], destination: string) {
  const flags = ['--json', '--pack-destination', destination];
  const workspaces = projects.map((project) => `--workspace=${project}`);
  const packed = JSON.parse(await run(ROOT, 'npm', 'pack', ...flags, ...workspaces));
  return Object.fromEntries(
    Object.values(packed).map(({ name, filename }) => [
      projectNamed(name),
      join(destination, filename),
    ]),
  );
}

/** A project, and those that it cannot be installed without. */
export function withSiblings(project: string): string[] {
  const siblings = Object.keys(manifestOf(project).dependencies).flatMap(
    (name) => projectNamed(name) ?? [],
  );
  return [...new Set([project, ...siblings.flatMap(withSiblings)])];
}

const projectNamed = (name: string) =>
  PROJECTS.find((project) => manifestOf(project).name === name);
