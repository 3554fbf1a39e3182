// Shows the built command at work on the synthetic voices, with a store that is then thrown away.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const CLI = 'apps/cli/dist/main.js';

const STEPS: readonly (readonly [title: string, ...args: string[]])[] = [
  ['Enrol three synthetic voices, a folder each.', 'enroll', 'tools/demo/voices'],
  ['Identify four clips. The voice kal is not enrolled.', 'identify', 'tools/demo/clips'],
  ['Find who spoke when in a conversation.', 'track', 'tools/demo/conversation.opus'],
];

const folder = mkdtempSync(join(tmpdir(), 'whospoke-demo-'));
process.on('exit', () => rmSync(folder, { recursive: true }));
const env = { ...process.env, WHOSPOKE_DB: join(folder, 'demo.db') };

for (const [title, ...args] of STEPS) {
  console.log(`\n# ${title}\n$ whospoke ${args.join(' ')}`);
  const { status } = spawnSync(process.execPath, [CLI, ...args], {
    cwd: ROOT,
    env,
    stdio: 'inherit',
  });
  if (status !== 0) process.exit(status ?? 1);
}
console.log(`\nNow with your own recordings: node ${CLI} --help`);
