import { speakerColors, type SpeakerColors } from '../charts/colors.js';
import { pieSvg } from '../charts/pie.js';
import { laneSvg, timeAxisSvg, waveformSvg } from '../charts/timeline.js';
import type { Envelope } from '../charts/waveform.js';
import { voiceLabels, type Timeline, type VoiceTurn } from '../core/timeline.js';
import { clockTime } from '../text/clock.js';
import { escapeHtml } from '../text/escape.js';
import { counted, percent } from '../text/numbers.js';
import { tableHtml, htmlPage } from '../text/page.js';

const STYLE = `
.lanes { display: grid; grid-template-columns: fit-content(25%) minmax(0, 1fr); gap: 2px 1rem; align-items: center; }
.lanes > span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; font-size: 0.85rem; }
.lanes > svg { display: block; grid-column: 2; }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)); gap: 0 1rem; align-items: start; }
.pie { margin: 0 auto 1rem; width: 15rem; }
.words { display: grid; grid-template-columns: fit-content(25%) auto minmax(0, 1fr); gap: 0.6rem 1rem; overflow-wrap: anywhere; }
.words > p { margin: 0; }
.swatch { display: inline-block; width: 0.7em; height: 0.7em; margin-right: 0.5em; border-radius: 50%; print-color-adjust: exact; }
`;

/** A voice's colour and label, as HTML. */
export type NameHtml = (owner: Pick<VoiceTurn, 'speaker' | 'voice'>) => string;

function timelineSection(
  timeline: Timeline,
  nameOf: NameHtml,
  colorOf: SpeakerColors,
  envelope?: Envelope,
): string {
  const lanes = timeline.speakers.map(
    (row) => `<span>${nameOf(row)}</span>${laneSvg(timeline, row, colorOf)}`,
  );
  const waveform = envelope ? waveformSvg(timeline, envelope, colorOf) : '';
  const rows = [waveform, ...lanes, timeAxisSvg(timeline.duration)].join('\n');
  return `<section><h2>Who spoke when</h2><div class="lanes">${rows}</div></section>`;
}

function talkTimeSection(timeline: Timeline, nameOf: NameHtml, colorOf: SpeakerColors): string {
  const headings = ['Speaker', 'Time', 'Share', 'Turns', 'Longest', 'Overlap'];
  const rows = timeline.speakers.map((row) => [
    nameOf(row),
    clockTime(row.seconds),
    percent(row.share),
    String(row.turns),
    clockTime(row.longestTurnSeconds),
    clockTime(row.overlapSeconds),
  ]);
  const pie = `<div class="pie">${pieSvg(timeline, colorOf)}</div>`;
  return `<section><h2>Talk time</h2>${pie}${tableHtml([headings, ...rows])}</section>`;
}

function turnsSection({ turns }: Timeline, nameOf: NameHtml): string {
  const rows = turns.map((turn) => [
    nameOf(turn),
    clockTime(turn.start),
    clockTime(turn.end),
    `${(turn.end - turn.start).toFixed(1)} s`,
  ]);
  return `<section><h2>Turns</h2>${tableHtml([['Speaker', 'Start', 'End', 'Length'], ...rows])}</section>`;
}

function summaryOf({ speakers, turns }: Timeline): string {
  if (turns.length === 0) return 'no speech';
  const strangers = speakers.filter(({ speaker }) => speaker === null).length;
  const named = counted(speakers.length - strangers, 'speaker');
  const voices = strangers > 0 ? `${named} and ${counted(strangers, 'unknown voice')}` : named;
  return `${voices} · ${counted(turns.length, 'turn')}`;
}

/** The page of a timeline. `wordsSection` puts a transcript below the lanes. */
export function formatHtml(
  timeline: Timeline,
  title: string,
  envelope?: Envelope,
  wordsSection?: (nameOf: NameHtml) => string,
): string {
  const colorOf = speakerColors(timeline);
  const labelFor = voiceLabels(timeline.turns);
  const nameOf: NameHtml = (owner) => {
    const swatch = `<span class="swatch" style="background:${colorOf(owner.speaker, owner.voice)}"></span>`;
    return `${swatch}<bdi>${escapeHtml(labelFor(owner))}</bdi>`;
  };
  const details = talkTimeSection(timeline, nameOf, colorOf) + turnsSection(timeline, nameOf);
  const body = [
    `<p class="muted">${clockTime(timeline.duration, 0)} long · ${summaryOf(timeline)}</p>`,
    timelineSection(timeline, nameOf, colorOf, envelope),
    wordsSection?.(nameOf) ?? '',
    timeline.turns.length > 0 ? `<div class="columns">${details}</div>` : '',
  ].join('\n');
  return htmlPage({ title, body, style: STYLE });
}
