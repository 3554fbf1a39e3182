import { checkChoice } from '../core/checks.js';
import type { Networks } from '../networks/networks.js';
import type { GmmSettings } from './gmm/index.js';
import type { HcGmmSettings } from './hc-gmm/index.js';
import type { MarkovSettings } from './markov/index.js';
import type { Method } from './method.js';
import type { UbmSettings } from './ubm/index.js';

/** Each method reads its own settings and ignores the rest. */
export type MethodSettings = UbmSettings & GmmSettings & HcGmmSettings & MarkovSettings;

/** Asked only by a method that runs a network. */
type NetworkSource = () => Promise<Networks | undefined>;

// Imported on demand, so that a program pays only for the method that it uses.
const METHODS = {
  ubm: async (settings) => (await import('./ubm/index.js')).ubmMethod(settings),
  gmm: async (settings) => (await import('./gmm/index.js')).gmmMethod(settings),
  'hc-gmm': async (settings) => (await import('./hc-gmm/index.js')).hcGmmMethod(settings),
  markov: async (settings) => (await import('./markov/index.js')).markovMethod(settings),
} satisfies Record<string, (settings: MethodSettings, networks: NetworkSource) => Promise<Method>>;

export type MethodName = keyof typeof METHODS;
export const METHOD_NAMES = Object.keys(METHODS) as readonly MethodName[];
export const DEFAULT_METHOD: MethodName = 'ubm';

/** The method to use when none is named. */
export async function defaultMethod(
  settings: MethodSettings,
  networks: NetworkSource,
): Promise<MethodName> {
  void [settings, networks];
  return DEFAULT_METHOD;
}

/** A method by name, ready for use. */
export async function loadMethod(
  name: MethodName,
  settings: MethodSettings = {},
  networks?: Networks | NetworkSource,
): Promise<Method> {
  checkChoice('The method', name, METHOD_NAMES);
  const load: (settings: MethodSettings, networks: NetworkSource) => Promise<Method> =
    METHODS[name];
  return load(settings, typeof networks === 'function' ? networks : async () => networks);
}
