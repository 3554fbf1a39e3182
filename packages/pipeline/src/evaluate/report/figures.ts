import { seriesColor } from '../../charts/colors.js';
import { percent } from '../../text/numbers.js';
import type { CorpusFigures } from '../corpus.js';
import type { RecordingError } from '../diarization.js';
import type { TrialEvaluation } from '../trials.js';
import { Plot, roundTicks, type Axis, type Point } from './plot.js';

/** All but `svg` is plain text. */
export interface Figure {
  readonly title: string;
  readonly svg: string;
  readonly legend?: readonly (readonly [label: string, color: string])[];
  readonly note?: string;
}

const DET_TICKS = [0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8];
const [TARGET_COLOR, NONTARGET_COLOR] = [seriesColor(2), seriesColor(3)];

const shortPercent = (share: number): string => `${Number((100 * share).toPrecision(4))}%`;

/** Tukey's lambda quantile, which is the normal one up to scale, to within a pixel or two. */
const probit = (p: number): number => p ** 0.14 - (1 - p) ** 0.14;

const legendOf = (methods: readonly { method: string }[]): Figure['legend'] =>
  methods.map(({ method }, m) => [method, seriesColor(m)]);

function linearAxis(title: string, from: number, to: number, label?: Axis['label']): Axis {
  return { title, from, to, ticks: roundTicks(from, to), label };
}

export function detFigure(methods: TrialEvaluation['methods']): Figure {
  const axis = (title: string): Axis => ({
    title,
    from: 0.0005,
    to: 0.8,
    ticks: DET_TICKS,
    label: shortPercent,
    warp: probit,
  });
  const plot = new Plot(axis('False accepts'), axis('Misses'));
  const marks = methods.flatMap(({ method, verification: { curve, eer } }, m) => [
    plot.line(
      curve.map(({ falseAccepts, misses }) => [falseAccepts, misses]),
      seriesColor(m),
    ),
    plot.dot([eer, eer], seriesColor(m), `${method}: ${percent(eer)}`),
  ]);
  return {
    title: 'DET curve',
    svg: plot.svg(marks),
    legend: legendOf(methods),
    note: 'Lower left is better. A dot marks the equal error rate.',
  };
}

export function histogramFigure({
  method,
  verification,
}: TrialEvaluation['methods'][number]): Figure {
  const { from, to, targets, nontargets } = verification.histogram;
  const tallest = Math.max(...targets, ...nontargets);
  const plot = new Plot(
    linearAxis('Score', from, to),
    linearAxis('Share of trials', 0, 1.05 * tallest, shortPercent),
  );
  const edge = (bin: number): number => from + (bin * (to - from)) / targets.length;
  const bars = (shares: readonly number[], color: string): string[] =>
    shares.map((share, bin) => plot.bar([edge(bin), 0], [edge(bin + 1), share], color));
  return {
    title: `Scores of ${method}`,
    svg: plot.svg([...bars(nontargets, NONTARGET_COLOR), ...bars(targets, TARGET_COLOR)]),
    legend: [
      ['the true speaker', TARGET_COLOR],
      ['somebody else', NONTARGET_COLOR],
    ],
  };
}

export function speakerCountFigure(methods: readonly CorpusFigures[]): Figure {
  const series = methods.map(({ identification }) =>
    identification.bySpeakerCount.map(({ speakers, accuracy }): Point => [speakers, accuracy]),
  );
  const counts = series[0].map(([speakers]) => speakers);
  const most = counts.at(-1)!;
  const worst = Math.min(0.95, ...series.flat().map(([, accuracy]) => accuracy));
  const ticks = counts.filter((speakers) => speakers === most || speakers < 0.8 * most);
  const plot = new Plot(
    { title: 'Speakers enrolled', from: 1.8, to: 1.1 * most, ticks, warp: Math.log },
    linearAxis('Accuracy', Math.floor(20 * worst) / 20, 1, shortPercent),
  );
  const marks = series.flatMap((points, m) => [
    plot.line(points, seriesColor(m)),
    ...points.map((point) => plot.dot(point, seriesColor(m), `${point[0]}: ${percent(point[1])}`)),
  ]);
  return {
    title: 'Accuracy against the number of speakers',
    svg: plot.svg(marks),
    legend: legendOf(methods),
    note: 'The mean over every choice of that many speakers.',
  };
}

/** Items side by side, numbered from 1. */
function numberedAxis(title: string, count: number): Axis {
  return { title, from: 0.4, to: count + 0.6, ticks: roundTicks(1, count, 1) };
}

/** Figures 4 and 5 of the hierarchical GMM paper. */
export function clusterFigure(
  speakers: readonly string[],
  clusters: readonly number[],
  color: string,
): Figure {
  const top = 1.05 * Math.max(...clusters);
  const plot = new Plot(numberedAxis('Speaker', speakers.length), {
    title: 'Clusters',
    from: 0,
    to: top,
    ticks: roundTicks(0, top, 1),
  });
  const bars = clusters.map((count, i) =>
    plot.bar([i + 0.6, 0], [i + 1.4, count], color, `${speakers[i]}: ${count}`),
  );
  return {
    title: 'Clusters per speaker',
    svg: plot.svg(bars),
    note: 'The size that hc-gmm chose for each speaker.',
  };
}

export function errorPartsFigure(recordings: readonly RecordingError[]): Figure {
  const parts = [
    ['missed', 'missed'],
    ['falseAlarm', 'false alarm'],
    ['confusion', 'confusion'],
  ] as const;
  const totals = recordings.map(
    ({ missed, falseAlarm, confusion }) => missed + falseAlarm + confusion,
  );
  const top = 1.05 * totals.reduce((most, seconds) => Math.max(most, seconds), 1);
  const plot = new Plot(
    numberedAxis('Recording, in the order of the table', recordings.length),
    linearAxis('Seconds in error', 0, top),
  );
  const bars = recordings.flatMap((one, i) => {
    let base = 0;
    return parts.map(([part, label], p) => {
      const tooltip = `${one.recording}: ${one[part].toFixed(1)} s ${label}`;
      return plot.bar([i + 0.6, base], [i + 1.4, (base += one[part])], seriesColor(p), tooltip);
    });
  });
  return {
    title: 'Error by its parts',
    svg: plot.svg(bars),
    legend: parts.map(([, label], p) => [label, seriesColor(p)]),
  };
}
