// What is on show is in the address's fragment, so it can be reloaded, bookmarked and gone back to.
import { useEffect, useState } from 'preact/hooks';
import { key } from './server/http.js';

export interface Address {
  readonly conversation?: string;
  /** Where to put the player, in seconds. */
  readonly at?: number;
}

const fields = (): URLSearchParams => new URLSearchParams(location.hash.slice(1));

export function hrefOf({ conversation, at }: Address): string {
  return conversation ? `#conversation=${conversation}${at ? `&at=${at}` : ''}` : '#';
}

export function goTo(address: Address): void {
  location.hash = hrefOf(address);
}

export function useAddress(): Address {
  const [now, setNow] = useState(fields);
  useEffect(() => {
    const follow = (): void => setNow(fields());
    follow();
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return { conversation: now.get('conversation') || undefined, at: Number(now.get('at')) || 0 };
}

/** Moves a token out of the address, where it would be copied along. Tells whether there was one. */
export function takeToken(): boolean {
  const rest = fields();
  const token = rest.get('token');
  if (!token || !/^[ -~]+$/.test(token)) return false;
  key.set(token, 'browser');
  rest.delete('token');
  history.replaceState(null, '', rest.size > 0 ? `#${rest}` : location.pathname);
  return true;
}
