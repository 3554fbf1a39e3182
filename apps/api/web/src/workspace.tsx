import { useQuery } from '@tanstack/preact-query';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { goTo, useAddress } from './address.js';
import { ConversationList } from './conversation/conversation-list.js';
import { SavedConversation } from './conversation/conversation.js';
import { UploadProgress, useUploads } from './conversation/uploads.js';
import { Home } from './home.js';
import { liveOptionsOf, useChoices } from './live/choices.js';
import { Live } from './live/live.js';
import { LiveSettings } from './live/settings.js';
import type { Capabilities } from './server/api.js';
import { hasCode } from './server/http.js';
import { speakersQuery } from './server/queries.js';
import { ProfileDialog } from './speakers/profile-dialog.js';
import { SpeakerList } from './speakers/speaker-list.js';
import { Notice } from './ui/feedback.js';
import { DropZone, FileButton } from './ui/files.js';
import { Icon } from './ui/icon.js';
import { UnsavedTakes } from './unsaved-takes.js';

export function Workspace({ capabilities }: { capabilities: Capabilities }): VNode {
  const { conversation, at } = useAddress();
  const { data: speakers, error } = useQuery(speakersQuery);
  const [choices, choose] = useChoices();
  const uploads = useUploads(capabilities.maxMegabytes, conversation);
  const [isLive, setLive] = useState(false);
  /** A profile with no name is one about to be made. */
  const [profile, setProfile] = useState<{ name?: string }>();

  const starters = (
    <div class="actions">
      <FileButton multiple onFiles={uploads.add}>
        Open a recording
      </FileButton>
      <button onClick={() => setLive(true)}>
        <Icon name="microphone" /> Go live
      </button>
    </div>
  );
  function panel(): VNode {
    if (isLive) {
      return (
        <Live
          options={liveOptionsOf(choices, speakers ?? [], capabilities)}
          onEnd={(saved) => {
            if (saved) goTo({ conversation: saved });
            setLive(false);
          }}
        />
      );
    }
    if (!conversation) {
      const isNew = speakers?.length === 0;
      return (
        <Home {...{ isNew, starters }} onFiles={uploads.add} onEnroll={() => setProfile({})} />
      );
    }
    const { methodTitles } = capabilities;
    return (
      <SavedConversation
        key={conversation}
        {...{ id: conversation, at, methodTitles }}
        onFiles={uploads.add}
      />
    );
  }

  return (
    <div class="workspace">
      <main tabIndex={-1}>
        <DropZone class="panel stack" onFiles={uploads.add}>
          <Notice>{!hasCode(error, 'unauthorized') && error?.message}</Notice>
          <UnsavedTakes onOpen={(name) => setProfile({ name })} uploads={uploads} />
          <UploadProgress uploads={uploads} />
          {panel()}
        </DropZone>
      </main>
      <aside class="stack" tabIndex={-1}>
        <ConversationList current={conversation} isLocked={isLive}>
          {conversation && !isLive && starters}
        </ConversationList>
        <SpeakerList
          absent={choices.absent}
          onAbsent={(absent) => choose({ absent })}
          onOpen={(name) => setProfile({ name })}
        />
        <LiveSettings capabilities={capabilities} choices={choices} onChange={choose} />
        {profile && (
          <ProfileDialog
            name={profile.name}
            onName={(name) => setProfile((open) => open && { name })}
            onClose={() => setProfile(undefined)}
          />
        )}
      </aside>
    </div>
  );
}
