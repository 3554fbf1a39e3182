// Data augmentation: random recording set-ups, applied to samples (samples.ts) or, where training
// needs many more copies, to band powers (band-powers.ts).
import type { Random } from '@whospoke/models';

/** Draws a set-up of one kind. */
export type ChannelKind<Signal> = (random: Random) => (signal: Signal) => Signal;

export const between = (random: Random, least: number, most: number): number =>
  least + (most - least) * random.uniform();

export const logBetween = (random: Random, least: number, most: number): number =>
  least * (most / least) ** random.uniform();

export const pick = <Item>(random: Random, items: readonly Item[]): Item =>
  items[random.below(items.length)];

export function chain<Signal>(...kinds: readonly ChannelKind<Signal>[]): ChannelKind<Signal> {
  return (random) => {
    const channels = kinds.map((kind) => kind(random));
    return (signal) => channels.reduce((passed, channel) => channel(passed), signal);
  };
}
