// Messages that outlive the dialog or the screen that they are about.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Notice, type Tone } from './feedback.js';
import { IconButton } from './icon.js';

interface Announcement {
  readonly tone: Tone;
  readonly text: string;
}

/** Good news goes by itself. The rest stays until it is dismissed. */
const GOOD_NEWS_MS = 6000;

let show: (announcement: Announcement) => void = () => {};

export function announce(tone: Tone, text: string): void {
  show({ tone, text });
}

export function Announcements(): VNode {
  const [shown, setShown] = useState<readonly Announcement[]>([]);
  const dismiss = (gone: Announcement): void =>
    setShown((all) => all.filter((each) => each !== gone));
  useEffect(() => {
    show = (news) => {
      setShown((all) => [...all.filter(({ text }) => text !== news.text), news]);
      if (news.tone === 'good') setTimeout(() => dismiss(news), GOOD_NEWS_MS);
    };
  }, []);
  return (
    <div class="announcements stack">
      {shown.map((each) => (
        <Notice key={each} tone={each.tone}>
          <span class="grow">{each.text}</span>
          <IconButton icon="close" label="Dismiss" onClick={() => dismiss(each)} />
        </Notice>
      ))}
    </div>
  );
}
