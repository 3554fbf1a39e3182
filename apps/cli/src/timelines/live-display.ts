import type { TrackEvent } from '@whospoke/pipeline';
import {
  clockTime,
  labelOf,
  talkTimeText,
  terminalText,
  turnText,
} from '@whospoke/pipeline/formats';

const ERASE_LINE = '\r\x1b[K';
/** A line that wrapped could not be erased. */
const unwrapped = (line: string): string => `\x1b[?7l${line}\x1b[?7h`;

/** The lines that an event adds to the `text` format. */
export function eventText(event: TrackEvent): string {
  if (event.type === 'start' || event.type === 'named') return '';
  const lines = event.type === 'turn' ? [turnText(event)] : ['', ...talkTimeText(event)];
  return lines.map((line) => `${line}\n`).join('');
}

/** For a terminal: finished turns scroll up, above one line that shows who speaks now. */
export class LiveDisplay {
  private current = 'listening';

  /** What to write when `seconds` of audio have been heard. */
  render(events: readonly TrackEvent[], seconds: number): string {
    const last = events.at(-1);
    if (last) {
      this.current =
        last.type === 'start' ? `● ${terminalText(labelOf(last.speaker))}` : 'listening';
    }
    const status = `${clockTime(seconds).padStart(9)}   ${this.current}   (Ctrl-C to finish)`;
    const finished = events.map(eventText).join('');
    return ERASE_LINE + finished + (last?.type === 'summary' ? '' : unwrapped(status));
  }
}
