// What came of an enrolment, in words for the user.
import type { VNode } from 'preact';
import { speakers, type Enrollment } from '../server/api.js';
import { ApiError } from '../server/http.js';
import { Notice, type Tone } from '../ui/feedback.js';

export interface Remark {
  readonly tone: Tone;
  readonly text: string;
  /** Something was held back, and the user may overrule that. */
  readonly isDoubt?: boolean;
  readonly file?: File;
}

/** Refusals that rest on the server's ear. */
const DOUBTS = ['different-voice', 'voice-already-enrolled', 'several-voices'];

/** The page has a button in place of this last sentence. */
const ADVICE_TO_FORCE = /(?<=\.) [^.]*\buse force\b[^.]*\.$/i;

export const isDoubt = (error: unknown): error is ApiError =>
  error instanceof ApiError && DOUBTS.includes(error.code);

export function remarkOn(error: { code: string; message: string }, file?: File): Remark {
  const message = error.message.replace(ADVICE_TO_FORCE, '');
  const text = !file || message.includes(file.name) ? message : `${file.name}: ${message}`;
  return DOUBTS.includes(error.code)
    ? { tone: 'warning', text: `${text} It was not stored.`, isDoubt: true, file }
    : { tone: 'error', text };
}

/** One for each file that was not simply added. */
export function remarksOn(
  { speaker, recordings, failures, warnings }: Enrollment,
  files: readonly File[] = [],
): Remark[] {
  const doubles = recordings.filter(({ added }) => !added);
  return [
    ...failures.map(({ index, error }) => remarkOn(error, files[index])),
    ...doubles.map(({ label }): Remark => {
      return {
        tone: 'warning',
        text: `${label ?? 'A recording'} was skipped: ${speaker} has it already.`,
      };
    }),
    ...warnings.map(({ message }): Remark => ({ tone: 'warning', text: message })),
  ];
}

/** The statuses with which the server refuses audio, rather than the request. */
const REFUSALS = [400, 409, 413, 415, 422];

/**
 * Enrols files, and tells which were not stored. If none can be used the server gives just one
 * reason, so each is then sent alone for its own.
 */
export async function enrollFiles(
  name: string,
  files: readonly File[],
  force?: boolean,
): Promise<{ remarks: Remark[]; stored: File[] }> {
  try {
    const enrollment = await speakers.enroll(name, files, force);
    const failed = enrollment.failures.map(({ index }) => files[index]);
    const stored = files.filter((file) => !failed.includes(file));
    return { remarks: remarksOn(enrollment, files), stored };
  } catch (error) {
    if (!(error instanceof ApiError && REFUSALS.includes(error.status))) throw error;
    if (files.length === 1) return { remarks: [remarkOn(error, files[0])], stored: [] };
    const alone = [];
    for (const file of files) alone.push(await enrollFiles(name, [file], force));
    return {
      remarks: alone.flatMap(({ remarks }) => remarks),
      stored: alone.flatMap(({ stored }) => stored),
    };
  }
}

export function Remarks(props: {
  remarks: readonly Remark[];
  overrule: string;
  onOverrule(remark: Remark): void;
}): VNode {
  return (
    <>
      {props.remarks.map((remark) => (
        <Notice key={remark} tone={remark.tone}>
          <span>{remark.text}</span>
          {remark.isDoubt && (
            <button onClick={() => props.onOverrule(remark)}>{props.overrule}</button>
          )}
        </Notice>
      ))}
    </>
  );
}
