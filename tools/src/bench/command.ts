// Runs commands and says what they cost. Linux only.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const MEMORY_REPORTER = new URL('./report-peak-memory.mjs', import.meta.url).href;
const MAIN = fileURLToPath(new URL('../../../apps/cli/dist/main.js', import.meta.url));
const TICKS_PER_SECOND = 100;

/** The built command line. */
export const CLI = [process.execPath, MAIN];

export interface Run {
  readonly stdout: string;
  readonly stderr: string;
  readonly seconds: number;
  /** User and system time of all its threads and children. */
  readonly cpuSeconds: number;
}

/** Fields 16 and 17 in proc_pid_stat(5). The second field, a name, ends with a bracket. */
function childrenCpuSeconds(): number {
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1)!.split(' ');
  return (Number(fields[16 - 3]) + Number(fields[17 - 3])) / TICKS_PER_SECOND;
}

export function run([program, ...args]: readonly string[]): Run {
  const [cpuBefore, start] = [childrenCpuSeconds(), performance.now()];
  const { error, status, stdout, stderr } = spawnSync(program, args, {
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0) throw error ?? new Error(`${args.join(' ')} failed: ${stderr}`);
  return { stdout, stderr, seconds, cpuSeconds: childrenCpuSeconds() - cpuBefore };
}

/** Runs the command line, and reads its peak memory too. */
export function runCli(...args: string[]): Run & { readonly peakBytes: number } {
  const done = run([process.execPath, '--import', MEMORY_REPORTER, MAIN, ...args]);
  const { peakBytes } = JSON.parse(done.stderr.slice(done.stderr.lastIndexOf('{')));
  return { ...done, peakBytes };
}
