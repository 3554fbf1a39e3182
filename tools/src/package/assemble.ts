// Fills the root package, which installs both commands, with the built packages and apps.
// Laid out as a node_modules folder they find each other, their workers, the background model and
// the page as they do anywhere. Other people's code stays out: the root's dependencies provide it.
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';

const TARGET = 'dist/node_modules';

rmSync(TARGET, { recursive: true, force: true });
for (const group of ['packages', 'apps']) {
  for (const entry of readdirSync(group, { withFileTypes: true })) {
    if (entry.isDirectory()) copyPackage(join(group, entry.name));
  }
}

function copyPackage(folder: string): void {
  const manifest = readFileSync(join(folder, 'package.json'), 'utf8');
  const { name, files } = JSON.parse(manifest) as { name: string; files: string[] };
  for (const path of ['package.json', ...files]) {
    cpSync(join(folder, path), join(TARGET, name, path), { recursive: true });
  }
}
