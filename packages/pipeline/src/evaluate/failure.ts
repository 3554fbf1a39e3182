import { WhospokeError, type ErrorInfo } from '../core/errors.js';

/** A file or a person that was left out. */
export interface Failure {
  readonly subject: string;
  readonly error: ErrorInfo;
}

export function failureText({ subject, error: { message } }: Failure): string {
  return message.includes(subject) ? message : `${subject}: ${message}`;
}

/** The error for a run with nothing to measure, naming the first cause. */
export function nothingLeft(problem: string, [first]: readonly Failure[]): WhospokeError {
  return new WhospokeError('invalid-list', first ? `${problem} ${failureText(first)}` : problem);
}
