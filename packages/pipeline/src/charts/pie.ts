import { arc, pie } from 'd3-shape';
import { voiceLabels, type TalkTime, type Timeline } from '../core/timeline.js';
import { escapeHtml } from '../text/escape.js';
import { percent } from '../text/numbers.js';
import { speakerColors, type SpeakerColors } from './colors.js';

const RADIUS = 100;
/** A thinner slice has no room for its figure. */
const MIN_LABELED_SHARE = 0.05;

/**
 * Each voice's share of the talk, as wide as its container.
 *
 * @example
 * element.innerHTML = pieSvg(timeline);
 */
export function pieSvg(
  timeline: Timeline,
  colorOf: SpeakerColors = speakerColors(timeline),
): string {
  const labelFor = voiceLabels(timeline.turns);
  const shape = arc();
  const slices = pie<TalkTime>().value(({ seconds }) => seconds)(
    timeline.speakers.filter(({ seconds }) => seconds > 0),
  );
  const paths = slices.map(({ data: row, ...angles }) => {
    const outline = shape({ ...angles, innerRadius: 0, outerRadius: RADIUS });
    const title = `<title>${escapeHtml(labelFor(row))}, ${percent(row.share)}</title>`;
    return `<path d="${outline}" fill="${colorOf(row.speaker, row.voice)}">${title}</path>`;
  });
  const figures = slices
    .filter(({ data }) => data.share >= MIN_LABELED_SHARE)
    .map(({ data: { share }, ...angles }) => {
      const radius = slices.length === 1 ? 0 : 0.72 * RADIUS;
      const [x, y] = shape.centroid({ ...angles, innerRadius: radius, outerRadius: radius });
      return `<text x="${x.toFixed(2)}" y="${y.toFixed(2)}" dy="0.35em">${Math.round(100 * share)}%</text>`;
    });
  const box = `${-RADIUS} ${-RADIUS} ${2 * RADIUS} ${2 * RADIUS}`;
  const lettering = 'font-size="10" font-weight="600" text-anchor="middle" fill="#0b0d10"';
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="${box}" role="img" aria-label="Shares of talk time">${paths.join('')}<g ${lettering} pointer-events="none">${figures.join('')}</g></svg>`;
}
