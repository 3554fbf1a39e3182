import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useAction } from '../server/queries.js';
import { Notice } from './feedback.js';
import { IconButton } from './icon.js';

interface Props {
  title: string;
  /** Without it, the user cannot close the dialog. */
  onClose?(): void;
  children: ComponentChildren;
}

/** A modal that is open for as long as it is rendered. The browser traps and restores the focus. */
export function Dialog({ title, onClose, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      class="card"
      tabIndex={-1}
      aria-labelledby={titleId}
      onClose={({ currentTarget }) => {
        if (!currentTarget.isConnected) return;
        if (onClose) onClose();
        else currentTarget.showModal();
      }}
    >
      <header class="row">
        <h2 id={titleId}>{title}</h2>
        {onClose && <IconButton icon="close" label="Close" onClick={onClose} />}
      </header>
      {children}
    </dialog>
  );
}

interface Question {
  question: string;
  verb: string;
  /** What it is about is not yet known in full. */
  isWaiting?: boolean;
  onConfirm(): Promise<unknown>;
  children?: ComponentChildren;
}

/** Asks before what cannot be undone. The focus starts on the harmless answer. */
export function Confirmation(props: Question & { onClose(): void }): VNode {
  const { question, verb, isWaiting, onConfirm, onClose, children } = props;
  const action = useAction(verb, () => onConfirm().then(onClose));
  return (
    <Dialog title={question} onClose={onClose}>
      <div class="stack">{children}</div>
      <Notice>{action.error?.message}</Notice>
      <div class="actions end">
        <button autofocus onClick={onClose}>
          Keep
        </button>
        <button
          class="primary danger"
          aria-disabled={isWaiting || action.isBusy}
          onClick={() => isWaiting || action.run()}
        >
          {verb}
        </button>
      </div>
    </Dialog>
  );
}

export function ConfirmButton({ label, ...question }: Question & { label: string }): VNode {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <button class="danger" onClick={() => setAsking(true)}>
        {label}
      </button>
      {isAsking && <Confirmation {...question} onClose={() => setAsking(false)} />}
    </>
  );
}
