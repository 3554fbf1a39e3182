import type { ClipSource } from '../../protocol/sessions.js';
import { percent } from '../../text/numbers.js';
import type { CorpusEvaluation, CorpusFigures } from '../corpus.js';
import type { DiarizationEvaluation, DiarizationFigures } from '../diarization.js';
import type { DiarizationError, Regions } from '../metrics/der.js';
import type { Accuracy } from '../metrics/identification.js';
import { SUGGESTED_FALSE_ACCEPTS, type Thresholds } from '../metrics/thresholds.js';
import type { TrialEvaluation } from '../trials.js';

export type Evaluation = CorpusEvaluation | TrialEvaluation | DiarizationEvaluation;

/** Plain text. The first row holds the headings, and the first of those is the table's title. */
export interface Table {
  readonly rows: readonly (readonly string[])[];
  readonly note?: string;
}

/** An evaluation's figures as people read them, the same in a terminal and in a report. */
export interface Summary {
  readonly headline: string;
  readonly tables: readonly Table[];
  /** For after the charts. */
  readonly details?: readonly Table[];
  /** The version and the networks that were measured. */
  readonly provenance: string;
}

const SOURCE_LABELS: Record<ClipSource, string> = {
  'other-recording': 'from another recording',
  'other-file': 'from another file',
  'same-recording': 'from the enrolled recording',
};

const REGION_LABELS: Record<Regions, string> = {
  all: 'overlapping speech included',
  single: 'only where one person speaks',
  overlap: 'only overlapping speech',
  nonoverlap: 'overlapping speech left out',
};

const CONFUSIONS_LISTED = 5;

const count = (value: number): string => value.toLocaleString('en');
const rate = (share: number): string => `${(100 * share).toFixed(2)}%`;
const withInterval = ({ accuracy, interval }: Accuracy): string =>
  `${percent(accuracy)} (${interval.map((end) => (100 * end).toFixed(1)).join('–')})`;

/** One column per method. `rowsOf` gives a method's labels and values. */
function byMethod<Figures extends { readonly method: string }>(
  title: string,
  methods: readonly Figures[],
  rowsOf: (figures: Figures) => string[][],
  note: string,
): Table {
  const columns = methods.map(rowsOf);
  const rows = columns[0].map(([label], row) => [
    label,
    ...columns.map((column) => column[row][1]),
  ]);
  return { rows: [[title, ...methods.map(({ method }) => method)], ...rows], note };
}

function identificationTable({ methods }: CorpusEvaluation): Table {
  const rowsOf = ({ identification, bySource }: CorpusFigures): string[][] => [
    ...(bySource.length > 1
      ? [[`All ${count(identification.clips)} clips`, withInterval(identification)]]
      : []),
    ...bySource.map((part) => [
      `${count(part.clips)} ${SOURCE_LABELS[part.source]}`,
      withInterval(part),
    ]),
    ...identification.bySpeakerCount
      .filter(({ speakers }) => speakers >= 10 && speakers < identification.bySpeaker.length)
      .map(({ speakers, accuracy }) => [
        `All clips, among ${count(speakers)} speakers`,
        percent(accuracy),
      ]),
  ];
  const mayFlatter = methods[0].bySource.some(({ source }) => source !== 'other-recording');
  const caveat = mayFlatter
    ? ' Clips from the session that was enrolled are easier than everyday use.'
    : '';
  return byMethod(
    'Accuracy',
    methods,
    rowsOf,
    `The top score is the true speaker's; 95% interval in brackets.${caveat}`,
  );
}

function thresholdRows(
  { current, suggested }: Thresholds,
  falseAccepts: string,
  misses: string,
): string[][] {
  return [
    [`${falseAccepts} at confidence ${current.minConfidence}`, rate(current.falseAccepts)],
    [`${misses} at confidence ${current.minConfidence}`, rate(current.misses)],
    ['Suggested confidence', String(suggested.minConfidence)],
    [`${falseAccepts} at that`, rate(suggested.falseAccepts)],
    [`${misses} at that`, rate(suggested.misses)],
  ];
}

function openSetTable({ methods }: CorpusEvaluation): Table {
  return byMethod(
    'Identify',
    methods,
    ({ openSet }) => thresholdRows(openSet, 'Strangers named', 'Known speakers missed'),
    'A stranger is a clip tried again without its speaker among the candidates.',
  );
}

function verificationTable(methods: TrialEvaluation['methods']): Table {
  const { targets, nontargets } = methods[0].verification;
  return byMethod(
    'Verify',
    methods,
    ({ verification }) => [
      ['Equal error rate', rate(verification.eer)],
      ...verification.minDcf.map(({ targetPrior, cost }) => [
        `minDCF, target prior ${targetPrior}`,
        cost.toFixed(3),
      ]),
      ...thresholdRows(verification, 'False accepts', 'Misses'),
    ],
    `${count(targets)} target and ${count(nontargets)} nontarget trials. ` +
      `A suggested confidence aims at ${100 * SUGGESTED_FALSE_ACCEPTS}% false accepts.`,
  );
}

function confusionTables({ methods }: CorpusEvaluation): Table[] {
  const rows = methods.flatMap(({ method, identification }) =>
    identification.confusions
      .slice(0, CONFUSIONS_LISTED)
      .map(({ speaker, mistakenFor, clips }) => [
        method,
        speaker,
        mistakenFor ?? '(no speech)',
        count(clips),
      ]),
  );
  return rows.length > 0
    ? [{ rows: [['Commonest confusions', 'speaker', 'taken for', 'clips'], ...rows] }]
    : [];
}

type System = DiarizationFigures & { readonly suffix: string };

/** Each method's figures, or those of the turns that were given, with what a title ends in. */
export function systemsOf(evaluation: DiarizationEvaluation): System[] {
  const systems = evaluation.methods.map((own) => ({ ...own, suffix: ` with ${own.method}` }));
  return systems.length > 0 ? systems : [{ ...evaluation, suffix: '' }];
}

function diarizationTable(
  { total, recordings, suffix }: System,
  { collar, regions }: DiarizationEvaluation,
): Table {
  const cells = ({ speech, missed, falseAlarm, confusion }: DiarizationError): string[] => [
    `${speech.toFixed(1)} s`,
    ...[missed, falseAlarm, confusion, missed + falseAlarm + confusion].map((seconds) =>
      speech > 0 ? rate(seconds / speech) : '-',
    ),
  ];
  return {
    rows: [
      ['Recording', 'speech', 'missed', 'false alarm', 'confusion', 'DER', 'speakers', 'found'],
      ...recordings.map((one) => [
        one.recording,
        ...cells(one),
        count(one.referenceSpeakers),
        count(one.systemSpeakers),
      ]),
      [`All${suffix}`, ...cells(total), '', ''],
    ],
    note: `Collar of ${collar} s on each side (${2 * collar} in pyannote's terms); ${REGION_LABELS[regions]}.`,
  };
}

/**
 * An evaluation's figures as tables of text.
 *
 * @example
 * for (const { rows } of summarize(evaluation).tables) console.table(rows);
 */
export function summarize(evaluation: Evaluation): Summary {
  const models = Object.entries(evaluation.models).map(([kind, id]) => `${kind} model ${id}`);
  const provenance = `@whospoke/pipeline ${evaluation.version}, ${models.join(', ') || 'no neural models'}.`;
  return { ...figuresOf(evaluation), provenance };
}

function figuresOf(evaluation: Evaluation): Omit<Summary, 'provenance'> {
  switch (evaluation.kind) {
    case 'corpus': {
      const { speakers, enrollSeconds, clips, clipSeconds, methods } = evaluation;
      return {
        headline: `${count(speakers.length)} speakers enrolled on up to ${enrollSeconds} s each; ${count(clips)} test clips of up to ${clipSeconds} s.`,
        tables: [
          identificationTable(evaluation),
          openSetTable(evaluation),
          verificationTable(methods),
        ],
        details: confusionTables(evaluation),
      };
    }
    case 'trials':
      return {
        headline: `${count(evaluation.trials)} trials scored.`,
        tables: [verificationTable(evaluation.methods)],
      };
    case 'diarization': {
      const systems = systemsOf(evaluation);
      const rates = systems.map(({ total, suffix }) => rate(total.der ?? 0) + suffix);
      const headline =
        evaluation.total.der === null
          ? 'The reference has no speech to score.'
          : `Diarization error rate ${rates.join(', ')}.`;
      return { headline, tables: systems.map((system) => diarizationTable(system, evaluation)) };
    }
  }
}
