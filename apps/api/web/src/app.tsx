import { useQuery } from '@tanstack/preact-query';
import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import logo from './logo.svg';
import { connect } from './server/api.js';
import { hasCode, key } from './server/http.js';
import { connectionQuery, useAction } from './server/queries.js';
import { Announcements } from './ui/announcements.js';
import { Dialog } from './ui/dialog.js';
import { Busy, Notice } from './ui/feedback.js';
import { TextForm } from './ui/text-form.js';
import { Workspace } from './workspace.js';

const KEY_TITLE = 'This server needs its key';
const LIMITED_KEY = 'That key only recognises voices. This page needs the full key.';

export function App(): VNode {
  const { data: capabilities, error, isPending } = useQuery(connectionQuery);
  // A query with no data forgets its error while it tries again.
  const failure = useRef(error);
  if (!isPending) failure.current = error;
  const isLimited = capabilities?.access === 'recognition';
  const isLocked = isLimited || hasCode(failure.current, 'unauthorized');

  function content(): VNode {
    if (capabilities && !isLimited) {
      // The work stays where it is behind the question.
      return (
        <>
          <Workspace capabilities={capabilities} />
          {isLocked && (
            <Dialog title={KEY_TITLE}>
              <KeyForm />
            </Dialog>
          )}
        </>
      );
    }
    if (!isLocked) {
      return failure.current ? (
        <Notice>{failure.current.message}</Notice>
      ) : (
        <Busy>Connecting…</Busy>
      );
    }
    return (
      <main class="card gate stack">
        <h2>{KEY_TITLE}</h2>
        <KeyForm />
      </main>
    );
  }
  return (
    <>
      <header class="masthead">
        <img src={logo} alt="" width="28" height="28" />
        <h1>
          <a href="#">whospoke</a>
        </h1>
        <p class="muted">Who spoke, when, and for how long</p>
      </header>
      {content()}
      <Announcements />
    </>
  );
}

function KeyForm(): VNode {
  const unlock = useAction('Unlocking', async (typed: string) => {
    key.set(typed, 'tab');
    if ((await connect()).access !== 'full') throw new Error(LIMITED_KEY);
  });
  return (
    <>
      <p class="muted">
        Open the address that the server printed when it started, or ask whoever runs it. A key that
        you type here is kept until you close this tab.
      </p>
      <TextForm
        label="Key"
        submit="Unlock"
        input={{ type: 'password', pattern: '[ -~]+', title: 'A key has only ASCII characters.' }}
        action={unlock}
      />
    </>
  );
}
