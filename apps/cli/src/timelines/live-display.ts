import type { TrackEvent } from '@whospoke/pipeline';
import {
  clockTime,
  talkTimeText,
  terminalText,
  turnText,
  voiceLabels,
} from '@whospoke/pipeline/formats';

const ERASE_LINE = '\r\x1b[K';
/** A line that wrapped could not be erased. */
const unwrapped = (line: string): string => `\x1b[?7l${line}\x1b[?7h`;

/** The `text` format, written as events come. */
export class LiveText {
  readonly labelFor = voiceLabels();

  render(events: readonly TrackEvent[]): string {
    return events.flatMap((event) => this.linesOf(event).map((line) => `${line}\n`)).join('');
  }

  private linesOf(event: TrackEvent): string[] {
    switch (event.type) {
      case 'start':
        // Strangers are numbered as they start, as the summary numbers them.
        this.labelFor(event);
        return [];
      case 'turn':
        return [turnText({ ...event, label: this.labelFor(event) })];
      case 'named':
        return [terminalText(`${this.labelFor({ ...event, speaker: null })} is ${event.speaker}`)];
      case 'summary':
        return ['', ...talkTimeText(event)];
    }
  }
}

/** For a terminal: finished turns scroll up, above one line that shows all who speak now. */
export class LiveDisplay {
  private readonly text = new LiveText();
  /** The name, if any, of each voice that is in a turn. */
  private readonly speaking = new Map<string, string | null>();

  /** What to write when `seconds` of audio have been heard. */
  render(events: readonly TrackEvent[], seconds: number): string {
    const finished = ERASE_LINE + this.text.render(events);
    for (const event of events) {
      if (event.type === 'summary') return finished;
      if (event.type === 'turn') this.speaking.delete(event.voice);
      else if (event.type === 'start' || this.speaking.has(event.voice)) {
        this.speaking.set(event.voice, event.speaker);
      }
    }
    const names = [...this.speaking].map(
      ([voice, speaker]) => `● ${terminalText(this.text.labelFor({ voice, speaker }))}`,
    );
    const now = names.join('  ') || 'listening';
    return finished + unwrapped(`${clockTime(seconds).padStart(9)}   ${now}   (Ctrl-C to finish)`);
  }
}
