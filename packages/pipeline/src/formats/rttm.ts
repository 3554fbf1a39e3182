import { UNKNOWN_LABEL, labelOf, type Turn } from '../core/timeline.js';
import { byRecording, decodeField, encodeField, recordsOf, type TextRecord } from './records.js';

/** The other kinds of line that NIST defines. They say nothing about turns. */
const OTHER_TYPES =
  /^(SPKR-INFO|SEGMENT|NOSCORE|NO_RT_METADATA|LEXEME|NON-LEX|NON-SPEECH|FILLER|EDIT|IP|SU|CB|A\/P)$/i;

export function formatRttm(turns: readonly Turn[], recording: string): string[] {
  const file = encodeField(recording) || '<NA>';
  return turns.map(({ start, end, speaker }) => {
    const times = `${start.toFixed(3)} ${(end - start).toFixed(3)}`;
    return `SPEAKER ${file} 1 ${times} <NA> <NA> ${encodeField(labelOf(speaker))} <NA> <NA>`;
  });
}

function turnOf(record: TextRecord): Turn {
  const { fields } = record;
  if (fields[0].toUpperCase() !== 'SPEAKER') throw record.error('it should begin with SPEAKER');
  if (fields.length < 8) throw record.error(`it has ${fields.length} fields, not 10`);
  if (fields.length > 10 || !/^(<NA>|NA|[\d.,e+-]+)$/i.test(fields[8] ?? '<NA>')) {
    throw record.error('a name in it seems to have a space; write that as %20');
  }
  if (fields[7] === '<NA>') throw record.error('its eighth field should name the speaker');
  const start = record.seconds(3, 'onset');
  // Rounded, so that a turn ends exactly where the next one starts.
  const end = Number((start + record.seconds(4, 'duration')).toFixed(9));
  return { start, end, speaker: fields[7] === UNKNOWN_LABEL ? null : decodeField(fields[7]) };
}

function* turnsOf(text: string): Generator<[string, Turn]> {
  for (const record of recordsOf(text, 'RTTM')) {
    if (OTHER_TYPES.test(record.fields[0])) continue;
    const turn = turnOf(record);
    if (turn.end > turn.start) yield [decodeField(record.fields[1]), turn];
  }
}

/** Each recording's turns in order of time. They may overlap. `unknown` is a null speaker. */
export function parseRttm(text: string): Map<string, Turn[]> {
  return byRecording(turnsOf(text));
}
