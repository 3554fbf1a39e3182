import type { Span, Timeline, Turn } from '@whospoke/pipeline';
import { speakerColors } from '@whospoke/pipeline/charts';
import { clockTime } from '@whospoke/pipeline/formats';
import type { ComponentChildren, VNode } from 'preact';
import { Voice } from './charts.js';

export const spanText = ({ start, end }: Span): string => `${clockTime(start)} – ${clockTime(end)}`;

interface Props {
  timeline: Timeline;
  newestFirst?: boolean;
  /** Wraps a turn's voice in whatever can be done with the turn. */
  controls?(turn: Turn, voice: VNode): ComponentChildren;
}

export function TurnList({ timeline, newestFirst, controls }: Props): VNode {
  const colorOf = speakerColors(timeline);
  const turns = newestFirst ? timeline.turns.toReversed() : timeline.turns;
  return (
    <section class="card stack" aria-label="Turns">
      <h3>Turns</h3>
      {turns.length === 0 && <p class="muted">None so far.</p>}
      <ol class="turns">
        {turns.map((turn) => {
          const voice = <Voice speaker={turn.speaker} color={colorOf(turn.speaker)} />;
          return (
            <li key={turn.start}>
              {controls?.(turn, voice) ?? voice}
              <span class="time">{spanText(turn)}</span>
            </li>
          );
        })}
      </ol>
    </section>
  );
}
