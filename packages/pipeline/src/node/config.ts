// What a recognizer is made from in Node, and the one decision on its method and networks.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { checkChoice } from '../core/checks.js';
import { WhospokeError, describeError } from '../core/errors.js';
import {
  METHOD_NAMES,
  checkSettings,
  embeddingMethod,
  loadMethod,
  settingsFor,
  type MethodName,
  type MethodSettings,
} from '../methods/index.js';
import type { Embedder } from '../methods/neural/index.js';
import type { Networks } from '../networks/networks.js';
import type { NetworkKind } from '../networks/session.js';
import type { RecognizerOptions } from '../recognizer/options.js';
import type { ModelOptions, ResolvedModels } from './models/resolve.js';

export interface MethodConfig extends Pick<RecognizerOptions, 'minConfidence' | 'onRebuild'> {
  /** By default `neural` where its network can be had, and otherwise `ubm`. */
  readonly method?: MethodName | (string & {});
  readonly settings?: MethodSettings;
  /** A folder with the networks' files, or `none`. By default `$WHOSPOKE_MODELS`, or a download. */
  readonly models?: string | ResolvedModels;
  readonly provider?: ModelOptions['provider'];
  /** Threads that share one run of a network. By default 1, which costs the least CPU. */
  readonly networkThreads?: number;
  /** By a name for `method`, the path of a module whose default export is your own `Embedder`. */
  readonly embedders?: Readonly<Record<string, string>>;
  readonly onDownload?: ModelOptions['onProgress'];
  /** Told, in one line, that a network cannot be had. By default that goes to standard error. */
  readonly onWarning?: (message: string) => void;
}

/** What a configuration will be used for, so that nothing else is downloaded or accepted. */
export interface Use {
  /** False if there will be only clips. */
  readonly timelines?: boolean;
  /** Those that single jobs may choose in place of the configuration's. */
  readonly methods?: readonly string[];
}

/** Plain data, with which any thread of this process uses the same method and networks. */
export type Pinned<Config> = Omit<Config, 'onDownload' | 'onWarning' | 'onRebuild'> & {
  readonly method: string;
  readonly models: ResolvedModels;
};

const toStandardError = (message: string): void =>
  void process.stderr.write(`warning: ${message}\n`);

/**
 * Settles the method and finds its networks, with any download and warning. Call it once, on the
 * main thread, so that a batch or a server never mixes methods.
 *
 * @internal
 * @example
 * const config = await pinConfig({ db: 'voices.db' });
 * console.log(config.method); // 'neural', or 'ubm' without the network
 */
export async function pinConfig<Config extends MethodConfig>(
  { onDownload, onWarning = toStandardError, ...config }: Config,
  { timelines = true, methods = [] }: Use = {},
): Promise<Pinned<Config>> {
  delete (config as { onRebuild?: unknown }).onRebuild;
  const { settings, provider, embedders = {} } = config;
  const named = config.method ?? (settings?.background && 'ubm');
  checkChoice('The method', named, [...METHOD_NAMES, ...Object.keys(embedders)]);
  if (named && typeof config.models === 'object') return { ...config, method: named } as never;
  const wanted = [named ?? 'neural', ...methods];
  checkSettings(named ? wanted : [...wanted, 'ubm'], settings, timelines);

  const kinds: NetworkKind[] = [];
  if (timelines) kinds.push('segmentation');
  if (wanted.includes('neural')) kinds.push('embedding');
  const models =
    typeof config.models === 'object'
      ? config.models
      : await findModels({ models: config.models, kinds, provider, onProgress: onDownload });
  const method = named ?? (models.embedding ? 'neural' : 'ubm');
  if (method === 'neural' && !models.embedding) throw neuralUnavailable(models);
  if (models.unavailable && !models.disabled) {
    if (method !== wanted[0]) {
      onWarning(`Using the less accurate ubm method. ${models.unavailable}`);
    } else if (timelines && !models.segmentation) {
      onWarning(`Going on without the segmentation network. ${models.unavailable}`);
    }
  }
  return { ...config, method, models } as never;
}

async function findModels(options: ModelOptions): Promise<ResolvedModels> {
  if (options.kinds?.length === 0) return {};
  return (await import('./models/resolve.js')).resolveModels(options);
}

const neuralUnavailable = ({ unavailable = '' }: ResolvedModels): WhospokeError =>
  new WhospokeError('models-unavailable', `The neural method cannot run. ${unavailable}`.trim());

/** The options of a recognizer, which pins its configuration on first use unless that is done. */
export function recognizerOptions(config: MethodConfig): RecognizerOptions {
  const { minConfidence, onRebuild, networkThreads, embedders = {} } = config;
  const named = config.method ?? (config.settings?.background && 'ubm');
  // Settings that were checked against several methods may hold some that this one does not read.
  const isPinned = named && typeof config.models === 'object';
  const settings = isPinned ? settingsFor(named, config.settings) : config.settings;
  let pinned: Promise<Pinned<MethodConfig>> | undefined;
  const pin = (): Promise<Pinned<MethodConfig>> => (pinned ??= pinConfig(config));
  return {
    minConfidence,
    onRebuild,
    settings,
    async networks(): Promise<Networks | undefined> {
      const models: ResolvedModels = (await pin()).models;
      if (!models.embedding && !models.segmentation) return undefined;
      const { openNetworks } = await import('./models/open.js');
      return openNetworks({ ...models, threads: networkThreads ?? models.threads });
    },
    async method(networks) {
      const name = named ?? (await pin()).method;
      if (Object.hasOwn(embedders, name)) {
        checkSettings([name], settings);
        return embeddingMethod(name, await importEmbedder(name, embedders[name]));
      }
      if (name === 'neural' && !(await networks())?.embedding) {
        throw neuralUnavailable((await pin()).models);
      }
      return loadMethod(name as MethodName, settings, networks);
    },
  };
}

async function importEmbedder(name: string, path: string): Promise<Embedder> {
  try {
    return (await import(pathToFileURL(resolve(path)).href)).default;
  } catch (cause) {
    const message = `The embedder "${name}" could not be loaded: ${describeError(cause).message}`;
    throw new WhospokeError('invalid-model', message, { cause });
  }
}
