import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Notice } from './feedback.js';
import { useTask } from './hooks.js';

interface Props {
  label: string;
  action: string;
  input?: { defaultValue: string } | { type: 'password'; pattern: string; title: string };
  onSubmit(text: string): Promise<unknown> | unknown;
}

/** Asks for one line of text, and shows why it was refused. */
export function TextForm({ label, action, input, onSubmit }: Props): VNode {
  const { busy, error, run } = useTask();
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => field.current?.focus(), []);
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) void run(async () => onSubmit(field.current?.value.trim() ?? ''));
      }}
    >
      <div class="row end">
        <label class="field">
          {label}
          <input ref={field} required autofocus autocomplete="off" {...input} />
        </label>
        <button class="primary" aria-disabled={busy}>
          {action}
        </button>
      </div>
      <Notice>{error}</Notice>
    </form>
  );
}
