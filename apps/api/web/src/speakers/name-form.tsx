import { speakerName } from '@whospoke/pipeline';
import leven from 'leven';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { queryClient, speakersQuery, useAction, useSpeakers } from '../server/queries.js';
import { Notice } from '../ui/feedback.js';
import { takeFocus } from '../ui/guards.js';
import { TextForm } from '../ui/text-form.js';

/** One slip of the keys is allowed for so many letters. */
const LETTERS_PER_SLIP = 4;
const MAX_SLIPS = 2;
const MAX_OFFERED = 5;

const wordsOf = (name: string): string[] =>
  name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [name];

/** How many slips apart two names are, or Infinity if they are hardly one person's. */
function distance(a: string, b: string): number {
  const [few, many] = [wordsOf(a), wordsOf(b)].sort((x, y) => x.length - y.length);
  const [one, other] = [few.join(''), many.join('')];
  const slips = leven(one, other);
  if (slips <= Math.min(MAX_SLIPS, Math.max(one.length, other.length) / LETTERS_PER_SLIP)) {
    return slips;
  }
  return few.every((word) => many.includes(word)) ? MAX_SLIPS : Infinity;
}

interface Props {
  label?: string;
  submit: string;
  /** The name that is being changed. */
  current?: string;
  onName(name: string, isEnrolled: boolean): Promise<unknown> | void;
  onCancel?(): void;
}

/** Asks for a person's name. It offers the enrolled ones, and asks about any that is nearly one. */
export function NameForm({ label = 'Name', submit, current, onName, onCancel }: Props): VNode {
  const suggestions = useSpeakers().map(({ speaker }) => speaker);
  const [doubt, setDoubt] = useState<{ typed: string; near: string[] }>();

  const action = useAction(submit, async (text: string, isMeant?: boolean) => {
    setDoubt(undefined);
    const enrolled = (await queryClient.fetchQuery(speakersQuery)).map(({ speaker }) => speaker);
    const typed = enrolled.includes(text) ? text : speakerName(text);
    const near = enrolled
      .filter((name) => name !== current && distance(name, typed) < Infinity)
      .sort((a, b) => distance(a, typed) - distance(b, typed))
      .slice(0, MAX_OFFERED);
    const isEnrolled = enrolled.includes(typed);
    if (isMeant || isEnrolled || near.length === 0) await onName(typed, isEnrolled);
    else setDoubt({ typed, near });
  });

  return (
    <>
      <TextForm
        {...{ label, submit, action, suggestions, onCancel }}
        input={{ defaultValue: current, onInput: () => setDoubt(undefined) }}
      />
      {doubt && (
        <Notice tone="warning">
          <span ref={takeFocus} tabIndex={-1}>
            A name like that is enrolled. Is it the same person?
          </span>
          <span class="actions">
            {doubt.near.map((name) => (
              <button key={name} onClick={() => action.run(name, true)}>
                Yes, it is {name}
              </button>
            ))}
            <button onClick={() => action.run(doubt.typed, true)}>No, someone else</button>
          </span>
        </Notice>
      )}
    </>
  );
}
