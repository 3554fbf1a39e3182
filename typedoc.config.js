import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The source of each subpath that users import. `./training` is for the trainers alone. */
function entryPointsOf(folder) {
  const { exports } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  return Object.entries(exports)
    .filter(([subpath]) => subpath !== './training')
    .map(([, conditions]) => join(folder, conditions['@whospoke/source']));
}

export default {
  name: 'whospoke',
  entryPoints: readdirSync('packages').flatMap((name) => entryPointsOf(join('packages', name))),
  tsconfig: 'packages/pipeline/tsconfig.json',
  excludeInternal: true,
  excludeProtected: true,
  disableSources: true,
  validation: { notExported: false },
  readme: 'none',
  out: 'reference',
};
