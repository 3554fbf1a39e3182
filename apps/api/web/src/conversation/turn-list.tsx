import type { Span, Timeline, Turn } from '@whospoke/pipeline';
import { speakerColors } from '@whospoke/pipeline/charts';
import { clockTime } from '@whospoke/pipeline/formats';
import type { ComponentChildren, VNode } from 'preact';
import { Voice } from './charts.js';

export const spanText = ({ start, end }: Span): string => `${clockTime(start)} – ${clockTime(end)}`;

interface Props {
  timeline: Timeline;
  newestFirst?: boolean;
  /** Wraps the name and times of a turn in whatever can be done with it. */
  row(turn: Turn, summary: VNode): ComponentChildren;
}

export function TurnList({ timeline, newestFirst, row }: Props): VNode {
  const colorOf = speakerColors(timeline);
  const turns = newestFirst ? timeline.turns.toReversed() : timeline.turns;
  return (
    <section class="card stack" aria-label="Turns">
      <h3>Turns</h3>
      {turns.length === 0 && <p class="muted">There are none.</p>}
      <ol class="turns">
        {turns.map((turn) => (
          <li key={turn.start}>
            {row(
              turn,
              <>
                <Voice speaker={turn.speaker} color={colorOf(turn.speaker)} />
                <span class="time">{spanText(turn)}</span>
              </>,
            )}
          </li>
        ))}
      </ol>
    </section>
  );
}
