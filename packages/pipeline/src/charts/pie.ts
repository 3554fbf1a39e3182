import { labelOf, type Timeline } from '../core/timeline.js';
import { escapeHtml } from '../text/escape.js';
import { percent } from '../text/numbers.js';
import { speakerColors, type SpeakerColors } from './colors.js';

const RADIUS = 100;
/** A thinner slice has no room for its figure. */
const MIN_LABELED_SHARE = 0.05;

/** The point at a share of the circle, clockwise from the top. */
function point(share: number, radius: number = RADIUS): [x: string, y: string] {
  const angle = 2 * Math.PI * share;
  return [(radius * Math.sin(angle)).toFixed(2), (-radius * Math.cos(angle)).toFixed(2)];
}

/** Two arcs, as one cannot draw a whole circle. */
function slicePath(from: number, share: number): string {
  const arcTo = (to: number): string => `A${RADIUS} ${RADIUS} 0 0 1 ${point(to)}`;
  return `M0 0L${point(from)}${arcTo(from + share / 2)}${arcTo(from + share)}Z`;
}

/** Each voice's share of the talk, as wide as its container. */
export function pieSvg(
  timeline: Timeline,
  colorOf: SpeakerColors = speakerColors(timeline),
): string {
  const total = timeline.speakers.reduce((sum, { seconds }) => sum + seconds, 0);
  const slices: string[] = [];
  const figures: string[] = [];
  let from = 0;
  for (const { speaker, seconds } of timeline.speakers.filter(({ seconds }) => seconds > 0)) {
    const share = seconds / total;
    const title = `<title>${escapeHtml(labelOf(speaker))}, ${percent(share)}</title>`;
    slices.push(`<path d="${slicePath(from, share)}" fill="${colorOf(speaker)}">${title}</path>`);
    if (share >= MIN_LABELED_SHARE) {
      const [x, y] = point(from + share / 2, share === 1 ? 0 : 0.72 * RADIUS);
      figures.push(`<text x="${x}" y="${y}" dy="0.35em">${Math.round(100 * share)}%</text>`);
    }
    from += share;
  }
  const box = `${-RADIUS} ${-RADIUS} ${2 * RADIUS} ${2 * RADIUS}`;
  const lettering = 'font-size="10" font-weight="600" text-anchor="middle" fill="#0b0d10"';
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="${box}" role="img" aria-label="Shares of talk time">${slices.join('')}<g ${lettering} pointer-events="none">${figures.join('')}</g></svg>`;
}
