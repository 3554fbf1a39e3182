import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Capabilities, SpeakerSummary } from './api.js';
import { planOf, type Choices } from './choices.js';
import { Conversation } from './conversation/conversation.js';
import { ProfileDialog } from './voices/profile-dialog.js';
import { Settings } from './voices/settings.js';
import { VoiceList } from './voices/voice-list.js';

interface Props {
  capabilities: Capabilities;
  speakers: readonly SpeakerSummary[];
  refresh(): Promise<void>;
}

export function Workspace({ capabilities, speakers, refresh }: Props): VNode {
  const [choices, setChoices] = useState<Choices>({
    method: capabilities.defaultMethod,
    absent: [],
    others: 'unknown',
  });
  /** A profile with no name is one about to be made. */
  const [profile, setProfile] = useState<{ name?: string }>();
  const choose = (change: Partial<Choices>): void => setChoices({ ...choices, ...change });

  return (
    <main class="workspace">
      <Conversation
        plan={planOf(choices, speakers)}
        enrolled={speakers}
        maxMegabytes={capabilities.maxMegabytes}
        onEnrolled={refresh}
        onNewVoice={() => setProfile({})}
      />
      <aside class="stack">
        <VoiceList
          speakers={speakers}
          absent={choices.absent}
          onAbsent={(absent) => choose({ absent })}
          onOpen={(name) => setProfile({ name })}
        />
        <Settings capabilities={capabilities} choices={choices} onChange={choose} />
      </aside>
      {profile && (
        <ProfileDialog
          name={profile.name}
          enrolled={speakers}
          onName={(name) => setProfile({ name })}
          onChange={refresh}
          onClose={() => setProfile(undefined)}
        />
      )}
    </main>
  );
}
