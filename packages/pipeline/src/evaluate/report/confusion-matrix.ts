import { seriesColor } from '../../charts/colors.js';
import { escapeHtml } from '../../text/escape.js';
import type { IdentificationFigures } from '../metrics/identification.js';
import type { Figure } from './figures.js';

/** More rows than this could not be read. */
const MAX_SPEAKERS = 40;
const MAX_LABEL_CHARACTERS = 11;
const LABEL_ROOM = 80;
const SIDE = 430;
const [RIGHT_COLOR, WRONG_COLOR] = [seriesColor(2), seriesColor(3)];

/** Everybody or, in a large corpus, those in the commonest confusions. */
function speakersShown({ bySpeaker, confusions }: IdentificationFigures): string[] {
  const everyone = bySpeaker.map(({ speaker }) => speaker);
  const confused = confusions.flatMap(({ speaker, mistakenFor }) => [
    speaker,
    mistakenFor ?? speaker,
  ]);
  const shown = new Set([...new Set([...confused, ...everyone])].slice(0, MAX_SPEAKERS));
  return everyone.filter((speaker) => shown.has(speaker));
}

function shortened(name: string): string {
  const characters = [...name];
  if (characters.length <= MAX_LABEL_CHARACTERS) return name;
  return `${characters.slice(0, MAX_LABEL_CHARACTERS - 1).join('')}…`;
}

export function confusionFigure(method: string, figures: IdentificationFigures): Figure {
  const { bySpeaker, confusions } = figures;
  const speakers = speakersShown(figures);
  const clipsOf = new Map(bySpeaker.map(({ speaker, clips }) => [speaker, clips]));
  const size = Math.floor(Math.min(60, SIDE / speakers.length) * 4) / 4;
  const at = (index: number): number => LABEL_ROOM + index * size;
  const end = at(speakers.length);

  const cell = (speaker: string, named: string | null, clips: number): string => {
    const [row, column] = [speaker, named].map((name) =>
      speakers.findIndex((shown) => shown === name),
    );
    if (row < 0 || column < 0 || clips === 0) return '';
    const share = clips / clipsOf.get(speaker)!;
    const paint = `fill="${row === column ? RIGHT_COLOR : WRONG_COLOR}" fill-opacity="${(0.2 + 0.8 * share).toFixed(2)}"`;
    const tooltip = escapeHtml(`${speaker} named ${named}: ${clips} of ${clipsOf.get(speaker)}`);
    const figure = `<text x="${at(column + 0.5)}" y="${at(row + 0.5)}" text-anchor="middle" fill="var(--text)" pointer-events="none">${clips}</text>`;
    return `<rect x="${at(column)}" y="${at(row)}" width="${size}" height="${size}" ${paint}><title>${tooltip}</title></rect>${size >= 18 ? figure : ''}`;
  };
  const grid = Array.from(
    { length: speakers.length + 1 },
    (_, i) => `M${at(i)} ${at(0)}V${end}M${at(0)} ${at(i)}H${end}`,
  );
  const labels = speakers.map((speaker, i) => {
    const text = escapeHtml(shortened(speaker));
    return (
      `<text x="${LABEL_ROOM - 4}" y="${at(i + 0.5)}" text-anchor="end">${text}</text>` +
      `<text transform="translate(${at(i + 0.5)} ${LABEL_ROOM - 4}) rotate(-90)">${text}</text>`
    );
  });
  const svg = [
    `<svg viewBox="0 0 520 ${end + 2}" role="img" aria-label="Confusion matrix" font-size="${Math.min(12, 0.85 * size)}" dominant-baseline="central" fill="var(--muted)">`,
    `<path d="${grid.join('')}" stroke="var(--line)" stroke-width="0.5"/>`,
    ...labels,
    ...bySpeaker.map(({ speaker, correct }) => cell(speaker, speaker, correct)),
    ...confusions.map(({ speaker, mistakenFor, clips }) => cell(speaker, mistakenFor, clips)),
    '</svg>',
  ].join('');
  const selection =
    speakers.length < bySpeaker.length
      ? ` Only the ${speakers.length} most confused are shown.`
      : '';
  return {
    title: `Confusion matrix of ${method}`,
    svg,
    legend: [
      ['right', RIGHT_COLOR],
      ['wrong', WRONG_COLOR],
    ],
    note: `Rows: who spoke. Columns: who scored highest.${selection}`,
  };
}
