import { spawn, spawnSync, type SpawnSyncOptions } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { encodeWav, loadAudio, WORKING_RATE, type Turn } from '@whospoke/pipeline';
import { afterAll, expect } from 'vitest';

export const MAIN = fileURLToPath(new URL('../dist/main.js', import.meta.url));
const DEMO = fileURLToPath(new URL('../../../tools/demo', import.meta.url));

export const demo = (path: string) => join(DEMO, path);
export const clip = (voice: string) => demo(`clips/${voice}.opus`);

/** Every command runs here, so the default store is this folder's. */
const cwd = mkdtempSync(join(tmpdir(), 'whospoke-cli-'));
const env = { ...process.env, WHOSPOKE_DB: '', WHOSPOKE_DEBUG: '' };
afterAll(() => rmSync(cwd, { recursive: true }));

export const scratch = (path: string) => join(cwd, path);

export function save(path: string, content: string | Uint8Array) {
  mkdirSync(dirname(scratch(path)), { recursive: true });
  writeFileSync(scratch(path), content);
  return path;
}

export function copy(source: string, path: string) {
  cpSync(source, scratch(path), { recursive: true });
  return path;
}

export const samplesOf = (file: string) => loadAudio(readFileSync(file));
export const silence = (seconds: number) => new Float32Array(seconds * WORKING_RATE);
export const secondsOf = (samples: Float32Array) => samples.length / WORKING_RATE;
export const joined = (...parts: Float32Array[]) => Float32Array.from(parts.flatMap((p) => [...p]));
export const saveWav = (path: string, ...parts: Float32Array[]) =>
  save(path, encodeWav(joined(...parts)));

/** Runs a program to its end, and holds that it printed no stack trace. */
export function execute(program: string, args: string[], options: SpawnSyncOptions = {}) {
  const done = spawnSync(program, args, { cwd, env, timeout: 100_000, ...options });
  const [stdout, stderr] = [String(done.stdout), String(done.stderr)];
  expect(stderr).not.toMatch(/\n\s+at .+:\d+:\d+/);
  return { status: done.status, stdout, stderr };
}

export const run = (args: string[], options?: SpawnSyncOptions) =>
  execute(process.execPath, [MAIN, ...args], options);

/** The output of a command that must succeed. */
export function ok(...args: string[]) {
  const { status, stdout, stderr } = run(args);
  expect(status, stderr).toBe(0);
  return stdout;
}

/** The message of a command that must fail with one line and no result. */
export function refused(...args: string[]) {
  const { status, stdout, stderr } = run(args);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toMatch(/^error: .+\n$/);
  return stderr;
}

/** Starts a command and gathers its output while it runs. */
export function start(...args: string[]) {
  const child = spawn(process.execPath, [MAIN, ...args], { cwd, env });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const closed = new Promise<number | null>((resolve) => child.on('close', resolve));
  return { child, output, closed };
}

export const jsonLines = (text: string) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

export const identify = (...args: string[]) => jsonLines(ok('identify', ...args, '--json'));

export const speakersIn = (db: string): { speaker: string; recordings: number }[] =>
  JSON.parse(ok('speakers', 'list', '--json', '--db', db));

export const speakerAt = (turns: Turn[], time: number) =>
  turns.find(({ start, end }) => start - 0.5 <= time && time < end + 0.5)?.speaker;
