// The list of methods. To add one, give it a folder and an entry here.
import { checkChoice } from '../core/checks.js';
import { WhospokeError } from '../core/errors.js';
import type { Networks } from '../networks/networks.js';
import type { HcGmmSettings } from './hc-gmm/index.js';
import type { MarkovSettings } from './markov/index.js';
import type { Method } from './method.js';
import type { Embedder } from './neural/index.js';
import type { UbmSettings } from './ubm/index.js';

/** Each method reads its own settings. One that no chosen method reads is refused. */
export type MethodSettings = UbmSettings & HcGmmSettings & MarkovSettings;

/** Asked only by a method that runs a network. */
export type NetworkSource = () => Promise<Networks | undefined>;

/** What a program needs to offer a setting: the bytes of a file, a whole number or a choice. */
export interface SettingInfo {
  readonly value: 'file' | 'count' | readonly string[];
  readonly help: string;
}

interface Entry {
  readonly title: string;
  readonly settings: { readonly [Name in keyof MethodSettings]?: SettingInfo };
  /** Imports on demand, so that a program pays only for the method that it uses. */
  load(settings: MethodSettings, networks: NetworkSource): Promise<Method>;
}

const covariance: SettingInfo = { value: ['diagonal', 'full'], help: 'shape of each Gaussian' };

const METHODS = {
  neural: {
    title: 'Neural network',
    settings: {},
    load: async (_settings, networks) =>
      (await import('./neural/index.js')).neuralMethod(await networks()),
  },
  ubm: {
    title: 'Adapted GMM',
    settings: { background: { value: 'file', help: 'a background model of your own' } },
    load: async (settings) => (await import('./ubm/index.js')).ubmMethod(settings),
  },
  gmm: {
    title: 'Plain GMM',
    settings: { components: { value: 'count', help: 'Gaussians per speaker' }, covariance },
    load: async (settings) => (await import('./gmm/index.js')).gmmMethod(settings),
  },
  'hc-gmm': {
    title: 'Hierarchical GMM',
    settings: {
      components: { value: 'count', help: 'the most' },
      covariance,
      criterion: { value: ['bic', 'paper'], help: "what picks a speaker's size" },
    },
    load: async (settings) => (await import('./hc-gmm/index.js')).hcGmmMethod(settings),
  },
  markov: {
    title: 'Markov chain',
    settings: { codebookSize: { value: 'count', help: 'entries in the codebook' } },
    load: async (settings) => (await import('./markov/index.js')).markovMethod(settings),
  },
} satisfies Record<string, Entry>;

export type MethodName = keyof typeof METHODS;
export const METHOD_NAMES = Object.keys(METHODS) as readonly MethodName[];
/** Each method's title and settings, for help texts and menus. */
export const METHOD_INFO: Readonly<Record<MethodName, Omit<Entry, 'load'>>> = METHODS;
/** The default where the embedding network cannot be had, or a background model is given. */
export const DEFAULT_METHOD: MethodName = 'ubm';

/** The method to use when none is named. */
export async function defaultMethod(
  settings: MethodSettings,
  networks: NetworkSource,
): Promise<MethodName> {
  return !settings.background && (await networks())?.embedding ? 'neural' : DEFAULT_METHOD;
}

/**
 * Those of `settings` that a method reads. `ubm` tells voices apart in timelines for the papers'
 * methods, so there they read its settings too.
 */
export function settingsFor(
  method: string,
  settings: MethodSettings = {},
  timelines: boolean = true,
): MethodSettings {
  const own = METHOD_INFO[method as MethodName]?.settings;
  const read = own && timelines && method !== 'neural' ? { ...METHODS.ubm.settings, ...own } : own;
  return Object.fromEntries(Object.entries(settings).filter(([name]) => name in (read ?? {})));
}

/** Refuses a setting that none of the methods reads. */
export function checkSettings(
  methods: readonly string[],
  settings: MethodSettings = {},
  timelines: boolean = true,
): void {
  const list = (type: 'conjunction' | 'disjunction', names: readonly string[]): string =>
    new Intl.ListFormat('en-GB', { type }).format(names);
  for (const [name, value] of Object.entries(settings)) {
    const isRead = methods.some((method) => name in settingsFor(method, settings, timelines));
    if (isRead || value === undefined) continue;
    const readers = METHOD_NAMES.filter((method) => name in METHODS[method].settings);
    throw new WhospokeError(
      'invalid-argument',
      readers.length > 0
        ? `The setting "${name}" is for ${list('conjunction', readers)}, not ${list('disjunction', methods)}. Choose that method, or leave it out.`
        : `No method has a setting "${name}".`,
    );
  }
}

/**
 * A method by name, ready for use. `neural` needs `networks`.
 *
 * @example
 * const recognizer = new Recognizer({ method: await loadMethod('gmm', { components: 32 }) });
 */
export async function loadMethod(
  name: MethodName,
  settings: MethodSettings = {},
  networks?: Networks | NetworkSource,
): Promise<Method> {
  checkChoice('The method', name, METHOD_NAMES);
  checkSettings([name], settings);
  const { load }: Entry = METHODS[name];
  return load(settings, typeof networks === 'function' ? networks : async () => networks);
}

/**
 * A method that enrols, identifies, diarizes and searches with an embedder of your own.
 *
 * @example
 * const method = await embeddingMethod('mine', { id: 'v1', embed: (samples) => model.run(samples) });
 * const recognizer = new Recognizer({ method });
 */
export async function embeddingMethod(name: string, embedder: Embedder): Promise<Method> {
  return (await import('./neural/index.js')).methodAround(name, embedder);
}
