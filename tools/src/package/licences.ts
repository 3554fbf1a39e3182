// Rewrites the list in docs/licences.md from the lock file. Run it when a dependency changes:
// npm run tool -- tools/src/package/licences.ts
import { readFileSync, writeFileSync } from 'node:fs';
import { posix } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = new URL('../../../', import.meta.url);
const HEADING = '## Every package that is installed\n';
/** Their manifests state it in an old form, which the lock file leaves out. */
const UNLISTED: Readonly<Record<string, string>> = { busboy: 'MIT', streamsearch: 'MIT' };

interface LockEntry {
  readonly license?: string;
  readonly dependencies?: object;
  readonly optionalDependencies?: object;
}

/** What the root package needs, at any depth, by its place in the lock file. */
function installed(lock: Readonly<Record<string, LockEntry>>): Set<string> {
  const paths = new Set(['']);
  for (const path of paths) {
    const { dependencies, optionalDependencies } = lock[path];
    for (const name of Object.keys({ ...dependencies, ...optionalDependencies })) {
      const folders = path.split('/');
      const places = folders.map((_, i) =>
        posix.join(...folders.slice(0, i + 1), 'node_modules', name),
      );
      paths.add(places.findLast((place) => place in lock) ?? `node_modules/${name}`);
    }
  }
  paths.delete('');
  return paths;
}

export const LICENCES_PAGE = new URL('docs/licences.md', ROOT);

/** The page as it should be: its text, and then the packages that users get, by licence. */
export function licencesPage(): string {
  const { packages } = JSON.parse(readFileSync(new URL('package-lock.json', ROOT), 'utf8'));
  const names = new Map<string, Set<string>>();
  for (const path of installed(packages)) {
    const name = path.replace(/.*node_modules\//, '');
    const licence = (packages[path].license ?? UNLISTED[name])?.replace(/^\((.*)\)$/, '$1');
    if (!licence) throw new Error(`The lock file gives no licence for ${name}.`);
    names.set(licence, (names.get(licence) ?? new Set<string>()).add(`\`${name}\``));
  }
  const list = [...names]
    .sort(([a, some], [b, others]) => some.size - others.size || a.localeCompare(b, 'en'))
    .map(([licence, packages]) => `- **${licence}:** ${[...packages].sort().join(', ')}\n`);
  const [text] = readFileSync(LICENCES_PAGE, 'utf8').split(HEADING);
  return `${text}${HEADING}\n${list.join('')}`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(LICENCES_PAGE, licencesPage());
}
