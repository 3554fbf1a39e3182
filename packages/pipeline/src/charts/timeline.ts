import { scaleUtc } from 'd3-scale';
import {
  labeledTurns,
  labelOf,
  rounded,
  voiceLabels,
  type LabeledTurn,
  type TalkTime,
  type Timeline,
} from '../core/timeline.js';
import { clockTime } from '../text/clock.js';
import { escapeHtml } from '../text/escape.js';
import { speakerColors, type SpeakerColors } from './colors.js';
import type { Envelope } from './waveform.js';

const TICKS = 5;

/** A strip as wide as its container, in which x is seconds and y runs from -1 to 1. */
function strip(duration: number, pixels: number, label: string, content: string): string {
  const size = `width="100%" height="${pixels}" viewBox="0 -1 ${duration || 1} 2"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} preserveAspectRatio="none" role="img" aria-label="${escapeHtml(label)}">${content}</svg>`;
}

function turnRect({ start, end, label }: LabeledTurn, attributes: string): string {
  const title = `${escapeHtml(label)}, ${clockTime(start)} to ${clockTime(end)}`;
  return `<rect x="${start}" y="-1" width="${rounded(end - start)}" height="2" ${attributes}><title>${title}</title></rect>`;
}

/** The height that fills the strip. The rare peaks above it are cut, or one bang would flatten all. */
function fullScale(peaks: readonly number[]): number {
  const sounding = peaks.filter((peak) => peak > 0).sort((a, b) => a - b);
  return sounding[Math.floor(0.99 * sounding.length)] ?? 1;
}

/**
 * The waveform coloured by voice, in layers where several speak at once. What is nobody's turn
 * takes the page's text colour, faintly.
 *
 * @example
 * element.innerHTML = waveformSvg(timeline, waveform.envelope());
 */
export function waveformSvg(
  timeline: Timeline,
  { peaks, secondsPerPeak }: Envelope,
  colorOf: SpeakerColors = speakerColors(timeline),
): string {
  const turns = labeledTurns(timeline);
  const scale = fullScale(peaks);
  const paths = new Map<string, string>();
  let next = 0;
  let open: LabeledTurn[] = [];
  peaks.forEach((peak, index) => {
    const time = (index + 0.5) * secondsPerPeak;
    while (turns[next]?.start <= time) open.push(turns[next++]);
    open = open.filter(({ end }) => end > time);
    const paints = open.map(({ speaker, voice }) => `stroke="${colorOf(speaker, voice)}"`);
    if (paints.length === 0) paints.push('stroke="currentColor" opacity="0.3"');
    const height = Math.max(0.01, 0.92 * Math.min(1, peak / scale));
    const edge = (layer: number): number => rounded(height * ((2 * layer) / paints.length - 1));
    paints.forEach((paint, layer) => {
      const bar = `M${time.toFixed(4)} ${edge(layer)}V${edge(layer + 1)}`;
      paths.set(paint, (paths.get(paint) ?? '') + bar);
    });
  });
  const bars = [...paths].map(
    ([paint, path]) =>
      `<path d="${path}" ${paint} stroke-width="${1.5 * secondsPerPeak}" pointer-events="none"/>`,
  );
  const bands = turns.map((turn) =>
    turnRect(turn, `fill="${colorOf(turn.speaker, turn.voice)}" opacity="0.14"`),
  );
  return strip(
    timeline.duration,
    140,
    'The waveform, coloured by speaker',
    [...bands, ...bars].join(''),
  );
}

/**
 * The turns of one voice, given by its row of `speakers`, or all the turns under one name. Lanes
 * show overlap, and tell many voices apart where colour alone cannot.
 *
 * @example
 * const lanes = timeline.speakers.map((row) => laneSvg(timeline, row));
 */
export function laneSvg(
  timeline: Timeline,
  owner: TalkTime | string | null,
  colorOf: SpeakerColors = speakerColors(timeline),
): string {
  const { turns, duration } = timeline;
  const isRow = owner !== null && typeof owner === 'object';
  const label = isRow ? voiceLabels(turns)(owner) : labelOf(owner);
  const ground = `<rect y="-1" width="${duration}" height="2" fill="currentColor" opacity="0.05"/>`;
  const bars = turns
    .filter(({ speaker, voice }) => (isRow ? voice === owner.voice : speaker === owner))
    .map((turn) => turnRect({ ...turn, label }, `fill="${colorOf(turn.speaker, turn.voice)}"`));
  return strip(duration, 16, `Turns of ${label}`, ground + bars.join(''));
}

/**
 * The times to put under a waveform or lanes of the same width, which is `zoom` screens.
 *
 * @example
 * const axis = timeAxisSvg(timeline.duration);
 */
export function timeAxisSvg(duration: number, zoom: number = 1): string {
  const percentAt = scaleUtc([0, 1000 * duration], [0, 100]);
  const ticks = percentAt
    .ticks(TICKS * zoom)
    // Labels are whole seconds, and one at the very end would be cut off.
    .filter((time) => duration > 0 && time.getUTCMilliseconds() === 0)
    .filter((time) => percentAt(time) < 100 - 5 / zoom)
    .map((time, index) => {
      const x = `${rounded(percentAt(time))}%`;
      const anchor = index === 0 ? 'start' : 'middle';
      return `<line x1="${x}" x2="${x}" y2="5" stroke="currentColor"/><text x="${x}" y="18" text-anchor="${anchor}">${clockTime(time.getTime() / 1000, 0)}</text>`;
    });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="100%" height="22" font-size="12" fill="currentColor" opacity="0.7" aria-hidden="true">${ticks.join('')}</svg>`;
}
