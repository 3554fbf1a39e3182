// The accuracy gate: the built command on other recordings than the enrolled ones, and on real
// conversations. Each bound is the figure of docs/accuracy.md plus about a fifth, since rounding
// differs between processors and moves a few clips.
import { join, resolve } from 'node:path';
import { beforeAll, expect, it, vi } from 'vitest';
import { ROOT, run } from './support.js';

const networks = process.env.WHOSPOKE_TEST_MODELS;
if (!networks) throw new Error('Set WHOSPOKE_TEST_MODELS.');
vi.setConfig({ testTimeout: 900_000, hookTimeout: 900_000 });

const SHARED = resolve(ROOT, '../shared');
const CLI = [process.execPath, join(ROOT, 'apps/cli/dist/main.js')];

let books: string;
beforeAll(async () => {
  books = (await run(ROOT, 'bash', join(SHARED, 'bench/prepare'), 'books')).trim();
});

async function expectAtMost(bounds, models, script, ...args) {
  const scorer = [process.execPath, join(SHARED, 'bench', script), ...args, '--', ...CLI];
  const figures = JSON.parse(await run(ROOT, 'env', `WHOSPOKE_MODELS=${models}`, ...scorer));
  for (const [name, bound] of Object.entries<number>(bounds)) {
    expect.soft(figures[name], name).toBeLessThanOrEqual(bound);
  }
}

const onBooks = (parts, models, bounds) =>
  expectAtMost(bounds, models, 'score.mjs', books, '--only', parts);

it('neural names readers from another day, by telephone and in noise, and no strangers', () =>
  onBooks('clips,open', networks, {
    'enroll.refused': 0,
    'id.mean': 4.6,
    'eer.mean': 2.4,
    'open.stranger': 1,
    'open.missed': 3.5,
  }));

it('ubm does so with no networks', () =>
  onBooks('clips,open', 'none', {
    'enroll.refused': 0,
    'id.mean': 13,
    'eer.mean': 6.4,
    'open.stranger': 2,
    'open.missed': 16,
  }));

it.each([
  ['meetings', 'both networks', 20],
  ['calls', 'both networks', 3.6],
  ['meetings', 'none', 41],
  ['calls', 'none', 5.2],
])('diarizes real %s with %s', (corpus, models, der) =>
  expectAtMost(
    { der },
    models === 'none' ? models : networks,
    'conversations.mjs',
    join(SHARED, 'corpus', corpus),
  ),
);
