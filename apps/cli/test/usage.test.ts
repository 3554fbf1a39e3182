import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { clip, copy, demo, ok, refused, run, save } from './harness.js';

it.each(['enroll', 'identify', 'verify', 'track', 'diarize', 'evaluate', 'speakers', 'worker'])(
  'shows examples in the help of %s',
  (command) => expect(ok(command, '--help')).toMatch(/Examples:\n[^]* {2}.*whospoke /),
);

it("keeps the store's password out of the help", () => {
  const env = { WHOSPOKE_DB: 'postgres://user:secret@localhost/voices' };
  const { stdout } = run(['identify', '--help'], { env });
  expect(stdout).toContain('WHOSPOKE_DB');
  expect(stdout).not.toContain('secret');
});

it.each([
  [['identfy'], /Did you mean identify/],
  [['identify'], /missing required argument/],
  [['identify', 'a.wav', '--top', '0'], /whole number/],
  [['identify', 'a.wav', '--min-confidence', '95'], /from 0 to 1/],
  [['identify', 'a.wav', '--method', 'svm'], /hc-gmm/],
  [['identify', 'a.wav', '--embedder', 'mine.js'], /name, "="/],
  [['identify', 'a.wav', '--db', ''], /empty/],
  [['identify', 'a.wav', '--queue'], /postgres/i],
  [['identify', 'a.wav', '--background', 'missing.bin'], /missing\.bin/],
  [['track', 'a.wav', '--rate', '8000'], /standard input/],
  [['track', '-', 'a.wav'], /alone/],
  [['diarize', 'a.wav', '-o', 'no/folder.txt'], /folder does not exist/],
  [['worker'], /postgres/i],
])('answers %j with one line and exit code 2', (args, message) => {
  expect(refused(...args)).toMatch(message);
});

it('refuses a store that is some other file', () => {
  const notes = save('notes.txt', 'These notes are not a database.');
  expect(refused('enroll', '--speaker', 'awb', clip('awb'), '--db', notes)).toMatch(/notes\.txt/);
});

it("runs the README's example", () => {
  const readme = readFileSync(new URL('../README.md', import.meta.url), 'utf8');
  copy(demo(''), 'tools/demo');
  const outputs = [...readme.matchAll(/^whospoke (.*)$/gm)].map(([, args]) =>
    ok(...args.split(' ')),
  );
  expect(outputs).toEqual(
    [/^awb: added/, /slt\.opus: slt /, /Talk time/].map((text) => expect.stringMatching(text)),
  );
});
