import type { VNode } from 'preact';
import type { SpeakerSummary } from '../api.js';
import { Icon } from '../ui/icon.js';

interface Props {
  speakers: readonly SpeakerSummary[];
  absent: readonly string[];
  onAbsent(absent: string[]): void;
  /** With no name for a new voice. */
  onOpen(name?: string): void;
}

export function VoiceList({ speakers, absent, onAbsent, onOpen }: Props): VNode {
  const everyone = speakers.map(({ speaker }) => speaker);
  const allTakePart = !everyone.some((name) => absent.includes(name));
  return (
    <section class="card stack" aria-label="Voices">
      <header class="row">
        <h2>Voices</h2>
        <button class="small" onClick={() => onOpen()}>
          <Icon name="plus" /> New voice
        </button>
      </header>
      {speakers.length === 0 ? (
        <p class="muted">Nobody is enrolled yet.</p>
      ) : (
        <p class="row muted fine">
          Ticked voices take part.
          <button class="link" onClick={() => onAbsent(allTakePart ? everyone : [])}>
            {allTakePart ? 'Untick all' : 'Tick all'}
          </button>
        </p>
      )}
      <ul class="voices">
        {speakers.map(({ speaker, speechSeconds, wantedSeconds }) => (
          <li key={speaker}>
            <input
              type="checkbox"
              aria-label={`${speaker} takes part`}
              checked={!absent.includes(speaker)}
              onChange={({ currentTarget }) =>
                onAbsent(
                  currentTarget.checked
                    ? absent.filter((name) => name !== speaker)
                    : [...absent, speaker],
                )
              }
            />
            <button class="quiet" onClick={() => onOpen(speaker)}>
              <span class="grow">
                <strong class="name">{speaker}</strong>
                <span class="muted fine">
                  {Math.floor(speechSeconds)} s of speech
                  {wantedSeconds > 0 && (
                    <span class="wanting"> · add {Math.ceil(wantedSeconds)} s</span>
                  )}
                </span>
              </span>
              <Icon name="next" />
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
