// Preloaded into a measured process. Plain JavaScript, as a TypeScript loader would be measured too.
import { readFileSync, writeSync } from 'node:fs';
import process from 'node:process';
import { isMainThread } from 'node:worker_threads';

if (isMainThread) {
  process.on('exit', () => {
    // Unlike resourceUsage().maxRSS, this peak is not inherited from the parent.
    const [, kibibytes] = /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'));
    writeSync(2, JSON.stringify({ peakBytes: 1024 * kibibytes }));
  });
}
