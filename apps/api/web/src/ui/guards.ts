// Slips of the hand, and of the focus, that could happen anywhere on the page.
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';

/** A file dropped beside a drop zone would replace the page. */
export function ignoreStrayDrops(): void {
  for (const type of ['dragover', 'drop']) {
    addEventListener(type, (event) => event.preventDefault());
  }
}

/** The second half of a double click, or a held key, would press whatever the first one brought up. */
export function ignoreStrayPresses(): void {
  let hasPressed = false;
  function filter(event: Event, isRepeat: boolean): void {
    if (!isRepeat) {
      const control = (event.target as Element).closest('button, a');
      hasPressed = control ? !control.hasAttribute('data-repeats') : event.type === 'keydown';
    } else if (hasPressed) {
      event.preventDefault();
      event.stopPropagation();
    }
  }
  for (const type of ['mousedown', 'click'] as const) {
    addEventListener(type, (event) => event.detail > 0 && filter(event, event.detail > 1), true);
  }
  addEventListener(
    'keydown',
    (event) => event.key === 'Enter' && filter(event, event.repeat),
    true,
  );
}

/**
 * When the focused control goes, the part of the page that held it takes the focus. So the keyboard
 * keeps its place, and keys meant for that control press no other.
 */
export function keepFocus(): void {
  let path: Element[] = [];
  addEventListener('focusin', (event) => {
    path = event.composedPath().filter((target) => target instanceof Element);
  });
  new MutationObserver(() => {
    if (document.activeElement !== document.body || path[0]?.isConnected !== false) return;
    const holder = path.find((part) => part.isConnected && part.matches('[tabindex="-1"]'));
    const target = (holder ?? document.querySelector('main')) as HTMLElement | null;
    target?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}

/** As a `ref`, for a control that the user has just asked for. */
export function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}

/** For work that may end after its dialog has closed. */
export function useIsShown(): { readonly current: boolean } {
  const isShown = useRef(true);
  useLayoutEffect(() => () => void (isShown.current = false), []);
  return isShown;
}

/** Has the browser ask before the page is reloaded or closed. */
export function useLeaveWarning(isNeeded: boolean): void {
  useEffect(() => {
    if (!isNeeded) return;
    const warn = (event: Event): void => event.preventDefault();
    addEventListener('beforeunload', warn);
    return () => removeEventListener('beforeunload', warn);
  }, [isNeeded]);
}
