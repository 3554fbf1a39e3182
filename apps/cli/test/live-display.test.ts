import { expect, it } from 'vitest';
import { LiveDisplay } from '../src/timelines/live-display.js';

const start = (voice: string) =>
  ({ type: 'start', start: 0, speaker: null, id: voice, voice }) as const;

it('shows everyone who speaks now, strangers apart, and a name when it comes', () => {
  const display = new LiveDisplay();
  expect(display.render([start('v1'), start('v2')], 1)).toContain('● unknown  ● unknown-2 ');
  expect(display.render([{ type: 'named', voice: 'v2', speaker: 'Ada' }], 2)).toMatch(
    /unknown-2 is Ada\n.*● unknown {2}● Ada /,
  );
  const turn = { ...start('v1'), type: 'turn', end: 3, confidence: 1 } as const;
  expect(display.render([turn], 3)).toMatch(/0:03.0 {2}unknown\n[^●]*● Ada /);
});
