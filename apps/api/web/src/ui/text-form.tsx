import type { ComponentProps, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import type { Action } from '../server/queries.js';
import { Notice } from './feedback.js';

interface Props {
  label: string;
  submit: string;
  action: Action<[text: string]>;
  input?: ComponentProps<'input'>;
  suggestions?: readonly string[];
  onCancel?(): void;
}

/** Asks for one line of text, and shows why it was refused. */
export function TextForm({ label, submit, action, input, suggestions, onCancel }: Props): VNode {
  const field = useRef<HTMLInputElement>(null);
  const listId = useId();
  useLayoutEffect(() => {
    field.current?.focus();
    field.current?.select();
  }, []);
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        action.run(field.current?.value.trim() ?? '');
      }}
    >
      <div class="row end wrap">
        <label class="field">
          {label}
          <input
            ref={field}
            required
            autofocus
            autocomplete="off"
            list={suggestions && listId}
            {...(input as object)}
          />
        </label>
        <div class="actions">
          <button class="primary" aria-disabled={action.isBusy}>
            {submit}
          </button>
          {onCancel && (
            <button type="button" onClick={onCancel}>
              Cancel
            </button>
          )}
        </div>
      </div>
      <datalist id={listId}>
        {suggestions?.map((value) => (
          <option key={value} value={value} />
        ))}
      </datalist>
      <Notice>{action.error?.message}</Notice>
    </form>
  );
}
