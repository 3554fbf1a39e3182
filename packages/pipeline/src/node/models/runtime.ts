import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { isMainThread } from 'node:worker_threads';
import { WhospokeError } from '../../core/errors.js';

export type NodeRuntime = typeof import('onnxruntime-node');

const PACKAGE = 'onnxruntime-node';

/**
 * The runtime reports to Microsoft unless this variable is in the process's real environment when
 * it loads. Only the main thread can put it there: another thread's `process.env` is a copy.
 */
export function disableTelemetry(): void {
  process.env.ORT_DISABLE_TELEMETRY = '1';
}

function isTelemetryDisabled(): boolean {
  if (isMainThread) return process.env.ORT_DISABLE_TELEMETRY === '1';
  // The diagnostic report is a thread's only view of the real environment.
  Object.assign(process.report, { excludeNetwork: true });
  const report = process.report.getReport() as { environmentVariables?: NodeJS.ProcessEnv };
  return report.environmentVariables?.ORT_DISABLE_TELEMETRY === '1';
}

/** Why the runtime cannot be used here, and the remedy. It is not loaded to find out. */
export function runtimeProblem(): string | undefined {
  const { platform, arch } = process;
  let folder: string;
  try {
    folder = dirname(createRequire(import.meta.url).resolve(`${PACKAGE}/package.json`));
  } catch {
    return `The package "${PACKAGE}" is not installed. Run: npm install --ignore-scripts ${PACKAGE}`;
  }
  if (!existsSync(join(folder, 'bin', 'napi-v6', platform, arch))) {
    return `The package "${PACKAGE}" has no binary for ${platform} on ${arch}.`;
  }
  disableTelemetry();
  if (isTelemetryDisabled()) return undefined;
  return "A worker thread cannot turn off ONNX Runtime's telemetry. Start the program with ORT_DISABLE_TELEMETRY=1.";
}

export function loadRuntime(): NodeRuntime {
  const problem = runtimeProblem();
  if (problem) throw new WhospokeError('models-unavailable', problem);
  return createRequire(import.meta.url)(PACKAGE);
}
