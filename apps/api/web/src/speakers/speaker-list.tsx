import type { VNode } from 'preact';
import { useSpeakers } from '../server/queries.js';
import { Icon } from '../ui/icon.js';

interface Props {
  absent: readonly string[];
  onAbsent(absent: string[]): void;
  /** With no name for a new speaker. */
  onOpen(name?: string): void;
}

export function SpeakerList({ absent, onAbsent, onOpen }: Props): VNode {
  const speakers = useSpeakers();
  const everyone = speakers.map(({ speaker }) => speaker);
  const allTakePart = !everyone.some((name) => absent.includes(name));
  return (
    <section class="card stack" aria-label="Speakers" tabIndex={-1}>
      <header class="row">
        <h2>Speakers</h2>
        <button class="small" onClick={() => onOpen()}>
          <Icon name="plus" /> New speaker
        </button>
      </header>
      {speakers.length === 0 ? (
        <p class="muted">Nobody is enrolled yet.</p>
      ) : (
        <p class="row muted fine">
          The ticked take part live.
          <button class="link" onClick={() => onAbsent(allTakePart ? everyone : [])}>
            {allTakePart ? 'Untick all' : 'Tick all'}
          </button>
        </p>
      )}
      <ul class="entries">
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
            <button class="quiet entry" onClick={() => onOpen(speaker)}>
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
