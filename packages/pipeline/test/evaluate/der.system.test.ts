import { readFileSync } from 'node:fs';
import { scoreDiarization, type Regions } from '@whospoke/pipeline/evaluate';
import { parseRttm, parseUem } from '@whospoke/pipeline/formats';
import { expect, it } from 'vitest';

const read = (path: string) =>
  readFileSync(new URL(`../../../../../shared/formats/${path}`, import.meta.url), 'utf8');
const rows = read('der.tsv')
  .trim()
  .split('\n')
  .slice(1)
  .map((line) => line.split('\t'));

it.each(rows)(
  'gives the published error of %s against %s, collar %s, regions %s, UEM %s',
  (reference, system, collar, regions, uem, published, _source, recomputed) => {
    const { total } = scoreDiarization(parseRttm(read(reference)), parseRttm(read(system)), {
      collar: Number(collar),
      regions: regions as Regions,
      uem: uem === '-' ? undefined : parseUem(read(uem)),
    });
    for (const figure of [published, recomputed]) {
      expect((100 * total.der!).toFixed(figure.split('.')[1].length)).toBe(figure);
    }
  },
);
