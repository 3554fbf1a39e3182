import { useQuery } from '@tanstack/preact-query';
import { clockTime, counted } from '@whospoke/pipeline/formats';
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { hrefOf } from '../address.js';
import type { Conversation } from '../server/api.js';
import { conversationsQuery } from '../server/queries.js';
import { dateAndTime } from '../ui/feedback.js';

/** More than these are found by searching. */
const MAX_LISTED = 50;
const MIN_SEARCHABLE = 8;

function summaryOf({ state, job, duration, voices }: Conversation): string {
  if (state === 'recording') return 'Live now';
  if (job?.state === 'running') return `Analysing, ${Math.floor(100 * job.progress)}%`;
  if (state === 'pending') return 'Waiting';
  if (duration === null) return 'Not analysed';
  return `${clockTime(duration, 0)} · ${counted(voices.length, 'voice')}`;
}

function matches({ title, voices }: Conversation, sought: string): boolean {
  const texts = [title, ...voices.flatMap(({ speaker }) => speaker ?? [])];
  return texts.some((text) => text.toLowerCase().includes(sought.trim().toLowerCase()));
}

interface Props {
  current?: string;
  /** A live session has the panel, so conversations open in a new tab. */
  isLocked: boolean;
  children: ComponentChildren;
}

export function ConversationList({ current, isLocked, children }: Props): VNode {
  const { data: all } = useQuery(conversationsQuery);
  const [sought, setSought] = useState('');
  const found = all?.filter((conversation) => matches(conversation, sought)) ?? [];
  return (
    <section class="card stack" aria-label="Conversations" tabIndex={-1}>
      <h2>Conversations</h2>
      {children}
      {all?.length === 0 && <p class="muted">None is saved yet.</p>}
      {(sought || found.length >= MIN_SEARCHABLE) && (
        <label class="field">
          Title or speaker
          <input type="search" onInput={({ currentTarget }) => setSought(currentTarget.value)} />
        </label>
      )}
      <ul class="entries">
        {found.slice(0, MAX_LISTED).map((conversation) => (
          <li key={conversation.id}>
            <a
              class="entry"
              href={hrefOf({ conversation: conversation.id })}
              target={isLocked ? '_blank' : undefined}
              aria-current={!isLocked && conversation.id === current && 'page'}
            >
              <span class="grow">
                <strong class="name">{conversation.title}</strong>
                <span class="muted fine name">{summaryOf(conversation)}</span>
                <span class="muted fine">{dateAndTime(conversation.addedAt)}</span>
              </span>
            </a>
          </li>
        ))}
      </ul>
      {found.length > MAX_LISTED && (
        <p class="muted fine">Search to find the other {found.length - MAX_LISTED}.</p>
      )}
    </section>
  );
}
