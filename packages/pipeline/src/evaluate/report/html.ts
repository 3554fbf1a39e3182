import { seriesColor } from '../../charts/colors.js';
import { escapeHtml } from '../../text/escape.js';
import { tableHtml, htmlPage } from '../../text/page.js';
import { failureText } from '../evaluation.js';
import { confusionFigure } from './confusion-matrix.js';
import {
  clusterFigure,
  detFigure,
  errorPartsFigure,
  histogramFigure,
  speakerCountFigure,
  type Figure,
} from './figures.js';
import { summarize, systemsOf, type Evaluation, type Table } from './tables.js';

const STYLE = `
.cards { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 28rem), 1fr)); column-gap: 1rem; }
.cards section { min-width: 0; overflow-x: auto; }
.cards svg { display: block; width: 100%; max-width: 40rem; }
p.muted { overflow-wrap: anywhere; }
section .muted { margin-top: 0.5rem; font-size: 0.85rem; }
thead th:first-child { color: var(--text); font-size: 1rem; font-weight: 700; }
tr > :first-child { min-width: 9rem; padding-left: 0; }
.number { white-space: normal; overflow-wrap: normal; }
.key { margin-right: 1rem; white-space: nowrap; }
.key i { display: inline-block; width: 0.8em; height: 0.8em; margin-right: 0.35em; border-radius: 2px; }
`;

function figuresOf(evaluation: Evaluation): Figure[] {
  if (evaluation.kind === 'diarization') {
    return systemsOf(evaluation).map(({ recordings, suffix }) => {
      const figure = errorPartsFigure(recordings);
      return { ...figure, title: figure.title + suffix };
    });
  }
  const det = detFigure(evaluation.methods);
  if (evaluation.kind === 'trials') return [det, ...evaluation.methods.map(histogramFigure)];
  const { methods, speakers } = evaluation;
  return [
    det,
    speakerCountFigure(methods),
    ...methods.flatMap((figures) => [
      histogramFigure(figures),
      confusionFigure(figures.method, figures.identification),
    ]),
    ...methods.flatMap(({ clusters }, m) =>
      clusters ? [clusterFigure(speakers, clusters, seriesColor(m))] : [],
    ),
  ];
}

const noteHtml = (note?: string): string =>
  note ? `<p class="muted">${escapeHtml(note)}</p>` : '';
const cards = (sections: readonly string[]): string =>
  `<div class="cards">\n${sections.join('\n')}\n</div>`;

function tableCard({ rows, note }: Table): string {
  return `<section>${tableHtml(rows.map((cells) => cells.map(escapeHtml)))}${noteHtml(note)}</section>`;
}

function figureCard({ title, svg, legend = [], note }: Figure): string {
  const keys = legend.map(
    ([label, color]) =>
      `<span class="key"><i style="background:${color}"></i>${escapeHtml(label)}</span>`,
  );
  const legendHtml = keys.length > 0 ? `<p class="muted">${keys.join(' ')}</p>` : '';
  return `<section><h2>${escapeHtml(title)}</h2>${svg}${legendHtml}${noteHtml(note)}</section>`;
}

/**
 * A report in one file, which runs no script and loads nothing.
 *
 * @example
 * await writeFile('report.html', htmlReport(evaluation, 'Our voices'));
 */
export function htmlReport(evaluation: Evaluation, title: string): string {
  const { headline, tables, details = [], provenance } = summarize(evaluation);
  const [main, ...others] = tables;
  const leftOut = evaluation.failures.map(
    (failure) => `<li>${escapeHtml(failureText(failure))}</li>`,
  );
  const body = [
    noteHtml(headline),
    cards([tableCard(main)]),
    cards([
      ...others.map(tableCard),
      ...figuresOf(evaluation).map(figureCard),
      ...details.map(tableCard),
    ]),
    ...(leftOut.length > 0
      ? [`<section><h2>Left out</h2><ul>${leftOut.join('')}</ul></section>`]
      : []),
    noteHtml(provenance),
  ];
  return htmlPage({ title, style: STYLE, body: body.join('\n') });
}
