import { labelOf, rounded, type Timeline, type Turn } from '../core/timeline.js';
import { clockTime } from '../text/clock.js';
import { escapeHtml } from '../text/escape.js';
import { speakerColors, type SpeakerColors } from './colors.js';
import type { Envelope } from './waveform.js';

const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];
const MAX_TICKS = 6;

/** A strip as wide as its container, in which x is seconds and y runs from -1 to 1. */
function strip(duration: number, pixels: number, label: string, content: string): string {
  const size = `width="100%" height="${pixels}" viewBox="0 -1 ${duration || 1} 2"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} preserveAspectRatio="none" role="img" aria-label="${escapeHtml(label)}">${content}</svg>`;
}

function turnRect({ start, end, speaker }: Turn, attributes: string): string {
  const title = `${escapeHtml(labelOf(speaker))}, ${clockTime(start)} to ${clockTime(end)}`;
  return `<rect x="${start}" y="-1" width="${rounded(end - start)}" height="2" ${attributes}><title>${title}</title></rect>`;
}

/** The height that fills the strip. The rare peaks above it are cut, or one bang would flatten all. */
function fullScale(peaks: readonly number[]): number {
  const sounding = peaks.filter((peak) => peak > 0).sort((a, b) => a - b);
  return sounding[Math.floor(0.99 * sounding.length)] ?? 1;
}

/** The waveform coloured by speaker. What is nobody's turn takes the page's text colour, faintly. */
export function waveformSvg(
  timeline: Timeline,
  { peaks, secondsPerPeak }: Envelope,
  colorOf: SpeakerColors = speakerColors(timeline),
): string {
  const { turns, duration } = timeline;
  const scale = fullScale(peaks);
  const paths = new Map<string, string>();
  let next = 0;
  peaks.forEach((peak, index) => {
    const time = (index + 0.5) * secondsPerPeak;
    while (next < turns.length && turns[next].end <= time) next++;
    const paint =
      next < turns.length && turns[next].start <= time
        ? `stroke="${colorOf(turns[next].speaker)}"`
        : 'stroke="currentColor" opacity="0.3"';
    const height = rounded(Math.max(0.01, 0.92 * Math.min(1, peak / scale)));
    paths.set(paint, `${paths.get(paint) ?? ''}M${time.toFixed(4)} ${-height}V${height}`);
  });
  const bars = [...paths].map(
    ([paint, path]) =>
      `<path d="${path}" ${paint} stroke-width="${1.5 * secondsPerPeak}" pointer-events="none"/>`,
  );
  const bands = turns.map((turn) =>
    turnRect(turn, `fill="${colorOf(turn.speaker)}" opacity="0.14"`),
  );
  return strip(duration, 140, 'The waveform, coloured by speaker', [...bands, ...bars].join(''));
}

/** One voice's turns, which tell many speakers apart where colour alone cannot. */
export function laneSvg(
  timeline: Timeline,
  speaker: string | null,
  colorOf: SpeakerColors = speakerColors(timeline),
): string {
  const { turns, duration } = timeline;
  const ground = `<rect y="-1" width="${duration}" height="2" fill="currentColor" opacity="0.05"/>`;
  const bars = turns
    .filter((turn) => turn.speaker === speaker)
    .map((turn) => turnRect(turn, `fill="${colorOf(speaker)}"`));
  return strip(duration, 16, `Turns of ${labelOf(speaker)}`, ground + bars.join(''));
}

/** The times to put under a waveform or lanes of the same width. */
export function timeAxisSvg(duration: number): string {
  const least = duration / MAX_TICKS;
  const step = TICK_SECONDS.find((seconds) => seconds >= least) ?? 3600 * Math.ceil(least / 3600);
  // A label at the very end would be cut off.
  const ticks = Array.from({ length: Math.ceil((0.95 * duration) / step) }, (_, index) => {
    const x = `${rounded((100 * index * step) / duration)}%`;
    const anchor = index === 0 ? 'start' : 'middle';
    return `<line x1="${x}" x2="${x}" y2="5" stroke="currentColor"/><text x="${x}" y="18" text-anchor="${anchor}">${clockTime(index * step, 0)}</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="100%" height="22" font-size="12" fill="currentColor" opacity="0.7" aria-hidden="true">${ticks.join('')}</svg>`;
}
