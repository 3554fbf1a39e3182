// What the user has set for live sessions. It outlives a reload, and every tab shares it.
import { useEffect, useState } from 'preact/hooks';
import type { Capabilities, LiveOptions, SpeakerSummary } from '../server/api.js';

export interface Choices {
  /** The server's own, if left out. */
  readonly method?: string;
  /** Kept by exclusion, so that a new speaker takes part. */
  readonly absent: readonly string[];
  readonly closedSet: boolean;
}

const ITEM = 'whospoke-choices';

const read = (): Choices => ({
  absent: [],
  closedSet: false,
  ...JSON.parse(localStorage.getItem(ITEM) ?? '{}'),
});

function choose(change: Partial<Choices>): void {
  localStorage.setItem(ITEM, JSON.stringify({ ...read(), ...change }));
  // The browser tells only the other tabs.
  dispatchEvent(new StorageEvent('storage'));
}

export function useChoices(): [Choices, typeof choose] {
  const [choices, setChoices] = useState(read);
  useEffect(() => {
    const follow = (): void => setChoices(read());
    addEventListener('storage', follow);
    return () => removeEventListener('storage', follow);
  }, []);
  return [choices, choose];
}

/** Follows a speaker to their new name, or without one forgets them. */
export function moveChoices(from: string, to?: string): void {
  const others = read().absent.filter((name) => name !== to);
  choose({ absent: others.flatMap((name) => (name === from ? (to ?? []) : name)) });
}

/** The one that was chosen, as long as the server has it. */
export const methodOf = ({ method }: Choices, { methods, defaultMethod }: Capabilities): string =>
  methods.find((each) => each === method) ?? defaultMethod;

export function liveOptionsOf(
  choices: Choices,
  enrolled: readonly SpeakerSummary[],
  capabilities: Capabilities,
): LiveOptions {
  const present = enrolled
    .map(({ speaker }) => speaker)
    .filter((name) => !choices.absent.includes(name));
  return {
    method: methodOf(choices, capabilities),
    speakers: present.length < enrolled.length ? present : undefined,
    closedSet: choices.closedSet && present.length > 0,
  };
}
