import type { Span } from '../core/timeline.js';
import { byRecording, decodeField, recordsOf } from './records.js';

function* spansOf(text: string): Generator<[string, Span]> {
  for (const record of recordsOf(text, 'UEM')) {
    if (record.fields.length !== 4) throw record.error('it should be "file channel start end"');
    const [start, end] = [record.seconds(2, 'start'), record.seconds(3, 'end')];
    if (end < start) throw record.error('it ends before it starts');
    yield [decodeField(record.fields[0]), { start, end }];
  }
}

/** The stretches of each recording that are to be scored, in order of time. */
export function parseUem(text: string): Map<string, Span[]> {
  return byRecording(spansOf(text));
}
