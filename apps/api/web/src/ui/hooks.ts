import { useEffect, useMemo, useState } from 'preact/hooks';

export interface Task {
  readonly busy: boolean;
  readonly error?: string;
  /** Never rejects: a failure becomes `error`. */
  run(work: () => Promise<unknown>): Promise<void>;
}

export function useTask(): Task {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  return {
    ...state,
    async run(work): Promise<void> {
      setState({ busy: true });
      try {
        await work();
        setState({ busy: false });
      } catch (error) {
        setState({ busy: false, error: (error as Error).message });
      }
    },
  };
}

export function useObjectUrl(blob: Blob): string {
  const url = useMemo(() => URL.createObjectURL(blob), [blob]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  return url;
}

/** As a `ref`: keeps the keyboard's place when one control replaces another. */
export function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}
