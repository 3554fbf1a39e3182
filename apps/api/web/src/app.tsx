import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { api, type ApiError, type Capabilities, type SpeakerSummary } from './api.js';
import logo from './logo.svg';
import { Busy, Notice } from './ui/feedback.js';
import { TextForm } from './ui/text-form.js';
import { Workspace } from './workspace.js';

export function App(): VNode {
  const [server, setServer] = useState<{
    capabilities: Capabilities;
    speakers: SpeakerSummary[];
  }>();
  const [failure, setFailure] = useState<ApiError>();

  async function connect(): Promise<void> {
    setServer({ capabilities: await api.capabilities(), speakers: await api.speakers() });
    setFailure(undefined);
  }
  const refresh = (): Promise<void> => connect().catch(setFailure);

  useEffect(() => void refresh(), []);
  useEffect(() => {
    if (!server || failure) return;
    // Voices may have been enrolled elsewhere in the meantime.
    addEventListener('focus', refresh);
    return () => removeEventListener('focus', refresh);
  }, [server, failure]);

  return (
    <>
      <header class="masthead">
        <img src={logo} alt="" width="28" height="28" />
        <h1>whospoke</h1>
        <p class="muted">Who spoke, when, and for how long</p>
      </header>
      {failure?.code === 'unauthorized' ? (
        <KeyForm onKey={connect} />
      ) : (
        <>
          {failure && (
            <Notice>
              {failure.message} <button onClick={refresh}>Try again</button>
            </Notice>
          )}
          {server ? (
            <Workspace {...server} refresh={refresh} />
          ) : (
            !failure && <Busy>Connecting…</Busy>
          )}
        </>
      )}
    </>
  );
}

function KeyForm({ onKey }: { onKey(): Promise<void> }): VNode {
  return (
    <main class="card gate stack">
      <h2>This server needs its key</h2>
      <p class="muted">Ask whoever runs it. The key is kept until you close this tab.</p>
      <TextForm
        label="Key"
        action="Unlock"
        input={{ type: 'password', pattern: '[ -~]+', title: 'A key has only ASCII characters.' }}
        onSubmit={(key) => {
          api.setKey(key);
          return onKey();
        }}
      />
    </main>
  );
}
