import { createRequire } from 'node:module';
import { isMainThread } from 'node:worker_threads';
import { WhospokeError } from '../../core/errors.js';
import { CheckedSession, type Session, type Signature } from '../../networks/session.js';
import { guardExit, holdingExit } from './exit-guard.js';

type NodeRuntime = typeof import('onnxruntime-node');

const PACKAGE = 'onnxruntime-node';

/** The runtime's name for each execution provider, and what a machine needs to have it. */
const PROVIDERS = {
  cpu: { name: 'cpu', needs: 'nothing' },
  cuda: {
    name: 'cuda',
    needs: `Linux on x64, CUDA, cuDNN, and the libraries that the install script of ${PACKAGE} downloads`,
  },
  coreml: { name: 'coreml', needs: 'macOS' },
  directml: { name: 'dml', needs: 'Windows' },
} as const;

export type Provider = keyof typeof PROVIDERS;

let runtime: NodeRuntime | undefined;

/**
 * The native runtime, with its telemetry off.
 *
 * @throws `models-unavailable`, with the cause and the remedy.
 */
export function loadRuntime(): NodeRuntime {
  if (runtime) return runtime;
  const require = createRequire(import.meta.url);
  try {
    require.resolve(PACKAGE);
  } catch (cause) {
    throw unavailable(
      `The package "${PACKAGE}" is not installed. Install it, or whospoke anew, with ONNXRUNTIME_NODE_INSTALL=skip in the environment.`,
      cause,
    );
  }
  if (!disableTelemetry()) {
    throw unavailable(
      "A worker thread cannot turn off ONNX Runtime's telemetry. Start the program with ORT_DISABLE_TELEMETRY=1.",
    );
  }
  guardExit();
  try {
    runtime = require(PACKAGE) as NodeRuntime;
    // What it would log also reaches us as an error.
    runtime.env.logLevel = 'fatal';
    return runtime;
  } catch (cause) {
    throw unavailable(
      `ONNX Runtime does not load on this ${process.platform}-${process.arch} machine. ` +
        'Use Linux with glibc, Windows with the Visual C++ runtime, or macOS on Apple silicon.',
      cause,
    );
  }
}

/**
 * The runtime reports to Microsoft unless this variable is in the process's real environment when
 * it loads. Only the main thread can put it there: another thread's `process.env` is a copy, and
 * the diagnostic report is its only view of the real one.
 */
function disableTelemetry(): boolean {
  process.env.ORT_DISABLE_TELEMETRY = '1';
  if (isMainThread) return true;
  // Otherwise the report looks up the name of each open socket's peer.
  Object.assign(process.report, { excludeNetwork: true });
  const report = process.report.getReport() as { environmentVariables?: NodeJS.ProcessEnv };
  return report.environmentVariables?.ORT_DISABLE_TELEMETRY === '1';
}

/** @throws unless the runtime on this machine offers an execution provider of this name. */
export function checkProvider(provider: string): asserts provider is Provider {
  if (!Object.hasOwn(PROVIDERS, provider)) {
    throw new RangeError(
      `There is no execution provider "${provider}". Choose from ${Object.keys(PROVIDERS).join(', ')}.`,
    );
  }
  const { name } = PROVIDERS[provider as Provider];
  if (
    !loadRuntime()
      .listSupportedBackends()
      .some((backend) => backend.name === name)
  ) {
    throw missingProvider(provider as Provider);
  }
}

export interface ModelFile {
  readonly path: string;
  /** The file's SHA-256. */
  readonly id: string;
  /** The path of a faster graph, derived from the file, that runs in its place. */
  readonly quantized?: string;
}

interface SessionOptions {
  readonly provider?: Provider;
  /** The graph is one of ours, so that the runtime need spend no time on improving it. */
  readonly optimized?: boolean;
}

/** Loads a model, from its path or its bytes, to run on the calling thread alone. */
export async function openSession(
  signature: Signature,
  model: string | Uint8Array,
  { provider = 'cpu', optimized }: SessionOptions = {},
): Promise<Session> {
  const runtime = loadRuntime();
  const options = {
    executionProviders: [PROVIDERS[provider].name],
    graphOptimizationLevel: optimized ? 'disabled' : 'all',
    intraOpNumThreads: 1,
    // It would plan, and keep, a block of memory for each length of input.
    enableMemPattern: false,
    logSeverityLevel: 4,
  } as const;
  const name = typeof model === 'string' ? model : 'The derived graph';
  const { InferenceSession } = runtime;
  try {
    const session = await CheckedSession.open(runtime, signature, name, () =>
      holdingExit(() => InferenceSession.create(model as string, options)),
    );
    return { run: (input) => holdingExit(() => session.run(input)), close: () => session.close() };
  } catch (cause) {
    if (provider === 'cpu') throw cause;
    // If the file is at fault, this says so.
    await (await openSession(signature, model)).close();
    throw missingProvider(provider, cause);
  }
}

/** Opens a model's 8-bit graph if it has one, and else the model itself. */
export async function openModel(
  signature: Signature,
  file: ModelFile,
  provider?: Provider,
): Promise<Session> {
  const original = (): Promise<Session> => openSession(signature, file.path, { provider });
  if (!file.quantized) return original();
  // The cache may have been cleared since.
  return openSession(signature, file.quantized, { optimized: true }).catch(original);
}

function missingProvider(provider: Provider, cause?: unknown): WhospokeError {
  const message = `The execution provider "${provider}" is missing here. It needs ${PROVIDERS[provider].needs}. Or choose "cpu".`;
  return new WhospokeError('missing-dependency', message, { cause });
}

function unavailable(message: string, cause?: unknown): WhospokeError {
  return new WhospokeError('models-unavailable', message, { cause });
}
