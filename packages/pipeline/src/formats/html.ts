import { speakerColors, type SpeakerColors } from '../charts/colors.js';
import { pieSvg } from '../charts/pie.js';
import { laneSvg, timeAxisSvg, waveformSvg } from '../charts/timeline.js';
import type { Envelope } from '../charts/waveform.js';
import { labelOf, type Timeline } from '../core/timeline.js';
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
.swatch { display: inline-block; width: 0.7em; height: 0.7em; margin-right: 0.5em; border-radius: 50%; print-color-adjust: exact; }
`;

function nameHtml(speaker: string | null, colorOf: SpeakerColors): string {
  const swatch = `<span class="swatch" style="background:${colorOf(speaker)}"></span>`;
  return `${swatch}<bdi>${escapeHtml(labelOf(speaker))}</bdi>`;
}

function timelineSection(timeline: Timeline, colorOf: SpeakerColors, envelope?: Envelope): string {
  const lanes = timeline.speakers.map(
    ({ speaker }) =>
      `<span>${nameHtml(speaker, colorOf)}</span>${laneSvg(timeline, speaker, colorOf)}`,
  );
  const waveform = envelope ? waveformSvg(timeline, envelope, colorOf) : '';
  const rows = [waveform, ...lanes, timeAxisSvg(timeline.duration)].join('\n');
  return `<section><h2>Who spoke when</h2><div class="lanes">${rows}</div></section>`;
}

function talkTimeSection(timeline: Timeline, colorOf: SpeakerColors): string {
  const rows = timeline.speakers.map(({ speaker, seconds, share }) => [
    nameHtml(speaker, colorOf),
    clockTime(seconds),
    percent(share),
  ]);
  const pie = `<div class="pie">${pieSvg(timeline, colorOf)}</div>`;
  return `<section><h2>Talk time</h2>${pie}${tableHtml([['Speaker', 'Time', 'Share'], ...rows])}</section>`;
}

function turnsSection({ turns }: Timeline, colorOf: SpeakerColors): string {
  const rows = turns.map(({ start, end, speaker }) => [
    nameHtml(speaker, colorOf),
    clockTime(start),
    clockTime(end),
    `${(end - start).toFixed(1)} s`,
  ]);
  return `<section><h2>Turns</h2>${tableHtml([['Speaker', 'Start', 'End', 'Length'], ...rows])}</section>`;
}

export function formatHtml(timeline: Timeline, title: string, envelope?: Envelope): string {
  const { duration, speakers, turns } = timeline;
  const colorOf = speakerColors(timeline);
  const named = speakers.filter(({ speaker }) => speaker !== null).length;
  const voices = counted(named, 'speaker') + (named < speakers.length ? ' and unknown voices' : '');
  const summary = turns.length > 0 ? `${voices} · ${counted(turns.length, 'turn')}` : 'no speech';
  const details = talkTimeSection(timeline, colorOf) + turnsSection(timeline, colorOf);
  const body = [
    `<p class="muted">${clockTime(duration, 0)} long · ${summary}</p>`,
    timelineSection(timeline, colorOf, envelope),
    turns.length > 0 ? `<div class="columns">${details}</div>` : '',
  ].join('\n');
  return htmlPage({ title, body, style: STYLE });
}
