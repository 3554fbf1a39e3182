import type { Timeline, VoiceTurn } from '@whospoke/pipeline';
import { speakerColors } from '@whospoke/pipeline/charts';
import { counted } from '@whospoke/pipeline/formats';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { IconButton } from '../ui/icon.js';
import { useVirtualRows } from '../ui/virtual-rows.js';
import { VoiceTitle } from './charts.js';
import { PlayButton, spanText, type Player } from './player.js';

const ROW_STEPS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  End: Infinity,
  Home: -Infinity,
};
/** A player may land just short of where it was sent. */
const SEEK_SLACK_SECONDS = 0.02;

interface Props {
  timeline: Timeline;
  newestFirst?: boolean;
  /** What was said, by the id of the turn. */
  words?: ReadonlyMap<string, string>;
  player?: Player;
  onCorrect?(turn: VoiceTurn): void;
}

export function TurnList({ timeline, newestFirst, words, player, onCorrect }: Props): VNode {
  const colorOf = useMemo(() => speakerColors(timeline), [timeline]);
  const [chosen, choose] = useState('');
  const filter = timeline.speakers.some(({ voice }) => voice === chosen) ? chosen : '';
  const turns = useMemo(() => {
    const shown = timeline.turns.filter(({ voice }) => !filter || voice === filter);
    return newestFirst ? shown.reverse() : shown;
  }, [timeline, filter]);

  // Tab stops at one row, and the arrow keys move between rows.
  const [wanted, setActive] = useState(0);
  const active = Math.max(0, Math.min(wanted, turns.length - 1));
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualRows(scroller, turns.length, active);
  const focusColumn = useRef<number | undefined>(undefined);
  useLayoutEffect(() => {
    if (focusColumn.current === undefined) return;
    const buttons = scroller.current?.querySelectorAll<HTMLElement>('button[tabindex="0"]');
    buttons?.[focusColumn.current]?.focus();
    focusColumn.current = undefined;
  });
  function step(event: KeyboardEvent, row: HTMLElement): void {
    if (!(event.key in ROW_STEPS)) return;
    event.preventDefault();
    focusColumn.current = [...row.querySelectorAll('button')].findIndex(
      (each) => each === event.target,
    );
    setActive(Math.max(0, Math.min(active + ROW_STEPS[event.key], turns.length - 1)));
  }

  const [follows, setFollows] = useState(true);
  const now = (player?.position ?? -Infinity) + SEEK_SLACK_SECONDS;
  const current = turns.findLastIndex(({ start }) => start <= now);
  useEffect(() => {
    if (!player || !follows || turns.length === 0) return;
    rows.scrollToIndex(Math.max(0, current), { align: 'center' });
    if (!scroller.current?.contains(document.activeElement) && !document.querySelector('dialog')) {
      setActive(Math.max(0, current));
    }
  }, [turns[current]?.start, follows, filter]);

  function row(turn: VoiceTurn, index: number): VNode {
    const tabIndex = index === active ? 0 : -1;
    return (
      <>
        {player && <PlayButton playsOn {...{ player, span: turn, tabIndex }} />}
        <div class="said">
          <div class="who">
            <VoiceTitle owner={turn} colorOf={colorOf} />
            <span class="time">{spanText(turn)}</span>
          </div>
          {words && <p dir="auto">{words.get(turn.id)}</p>}
        </div>
        {onCorrect && (
          <IconButton
            icon="pencil"
            label={`Give ${spanText(turn)} to someone else`}
            tabIndex={tabIndex}
            onClick={() => onCorrect(turn)}
          />
        )}
      </>
    );
  }

  return (
    <section class="card stack" aria-label="Turns" tabIndex={-1}>
      <header class="row wrap">
        <h3>{counted(turns.length, 'turn')}</h3>
        <div class="actions">
          {player?.canPlay && (
            <label class="tick fine">
              <input type="checkbox" checked={follows} onChange={() => setFollows(!follows)} />
              Follow the player
            </label>
          )}
          <select
            class="small"
            aria-label="Show the turns of"
            value={filter}
            onChange={({ currentTarget }) => choose(currentTarget.value)}
          >
            <option value="">Everyone</option>
            {timeline.speakers.map(({ voice, speaker }) => (
              <option key={voice} value={voice}>
                {speaker}
              </option>
            ))}
          </select>
        </div>
      </header>
      <div ref={scroller} class="turns">
        <ol style={{ height: `${rows.getTotalSize()}px` }}>
          {rows.getVirtualItems().map(({ index, start }) => (
            <li
              key={index}
              ref={rows.measureElement}
              data-index={index}
              aria-posinset={index + 1}
              aria-setsize={turns.length}
              aria-current={index === current}
              style={{ translate: `0 ${start}px` }}
              onFocusIn={() => setActive(index)}
              onKeyDown={(event) => step(event, event.currentTarget)}
            >
              {row(turns[index], index)}
            </li>
          ))}
        </ol>
      </div>
    </section>
  );
}
