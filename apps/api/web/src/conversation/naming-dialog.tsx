import type { Turn } from '@whospoke/pipeline';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { api, type Enrollment } from '../api.js';
import { Dialog } from '../ui/dialog.js';
import { IconButton } from '../ui/icon.js';
import { TextForm } from '../ui/text-form.js';
import type { Player } from './player.js';
import { spanText } from './turn-list.js';

/** Plenty to enrol from, and few enough to listen to. */
const MAX_OFFERED_TURNS = 12;

interface Props {
  file: File;
  /** Of the voice to be named. Unknown turns may be of several people. */
  turns: readonly Turn[];
  /** The turn that the user picked, which is always offered. */
  picked: Turn;
  player: Player;
  onEnrolled(enrollment: Enrollment): Promise<void>;
  onClose(): void;
}

export function NamingDialog({ file, turns, picked, player, onEnrolled, onClose }: Props): VNode {
  const priority = (turn: Turn): number => (turn === picked ? Infinity : turn.end - turn.start);
  const offered = turns
    .toSorted((a, b) => priority(b) - priority(a))
    .slice(0, MAX_OFFERED_TURNS)
    .sort((a, b) => a.start - b.start);
  const [unticked, setUnticked] = useState<readonly Turn[]>([]);

  async function enroll(name: string): Promise<void> {
    const ticked = offered.filter((turn) => !unticked.includes(turn));
    if (ticked.length === 0) throw new Error('Tick at least one turn.');
    await onEnrolled(await api.enroll(name, [file], ticked));
  }

  return (
    <Dialog title="Name this voice" onClose={onClose}>
      <p class="muted">
        The ticked turns are enrolled. Untick any in which someone else speaks. A name that is
        enrolled already gains a recording.
      </p>
      <ul class="rows">
        {offered.map((turn) => (
          <li key={turn.start}>
            <label class="grow tick">
              <input
                type="checkbox"
                checked={!unticked.includes(turn)}
                onChange={({ currentTarget }) =>
                  setUnticked(
                    currentTarget.checked
                      ? unticked.filter((other) => other !== turn)
                      : [...unticked, turn],
                  )
                }
              />
              {spanText(turn)}
            </label>
            <IconButton
              icon={player.isWithin(turn) ? 'pause' : 'play'}
              label={`Play ${spanText(turn)}`}
              onClick={() => player.toggle(turn)}
            />
          </li>
        ))}
      </ul>
      <TextForm label="Name" action="Enrol" onSubmit={enroll} />
    </Dialog>
  );
}
