import { STATUS_CODES } from 'node:http';
import { describeError, type ErrorCode } from '@whospoke/pipeline';
import type { ErrorRequestHandler, Request, Response } from 'express';
import type { Problem } from './schemas/results.js';

/** A refusal that belongs to HTTP rather than to recognition. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly extras: { headers?: Record<string, string>; hint?: string } = {},
  ) {
    super(message);
  }
}

export function invalid(message: string, hint?: string): HttpError {
  return new HttpError(400, 'invalid-argument', message, { hint });
}

const STATUS_BY_CODE: Partial<Record<ErrorCode, number>> = {
  'invalid-argument': 400,
  'invalid-name': 400,
  'models-unavailable': 400,
  'speaker-not-found': 404,
  'recording-not-found': 404,
  'conversation-not-found': 404,
  'voice-not-found': 404,
  'stale-version': 409,
  'speaker-exists': 409,
  'no-speakers': 409,
  'file-not-found': 409,
  'different-voice': 409,
  'voice-already-enrolled': 409,
  'limit-exceeded': 413,
  'not-audio': 415,
  'unsupported-codec': 415,
  'damaged-audio': 422,
  'invalid-transcript': 422,
  'too-little-speech': 422,
  'several-voices': 422,
  'store-unavailable': 503,
  'store-not-found': 503,
  'store-damaged': 503,
  'newer-format': 503,
  'store-read-only': 503,
  'store-full': 507,
};

const FORCE = 'With force=true, it is enrolled all the same.';

/** Kept out of `detail`, which a page may show to people who have never seen a query string. */
const HINTS: Partial<Record<ErrorCode, string>> = {
  'damaged-audio': 'With allowDamaged=true, the readable part is used.',
  'different-voice': FORCE,
  'voice-already-enrolled': FORCE,
  'several-voices': FORCE,
};

/** How long a refused upload may go on arriving. Closing at once could lose the answer. */
const LINGER_MS = 5000;

/** Any error as an RFC 9457 document. A fault of the server's own is described only in the log. */
export function problemOf(error: unknown): Problem {
  const { status, code, message: detail, extras } = classify(error);
  const title = STATUS_CODES[status] ?? '';
  return { type: 'about:blank', title, status, code, detail, hint: extras?.hint };
}

function classify(
  error: unknown,
): Pick<HttpError, 'status' | 'code' | 'message'> & Partial<HttpError> {
  if (error instanceof HttpError) return error;
  if (isRefusalByExpress(error)) {
    const code = error.status === 413 ? 'limit-exceeded' : 'invalid-argument';
    return { status: error.status, code, message: error.message };
  }
  const { code, message } = describeError(error);
  const status = STATUS_BY_CODE[code];
  if (status) return { status, code, message, extras: { hint: HINTS[code] } };
  return { status: 500, code: 'internal', message: 'The server failed. Its log has the cause.' };
}

function isRefusalByExpress(error: unknown): error is Error & { status: number } {
  return error instanceof Error && 'status' in error && Number(error.status) < 500;
}

/** Leaves an error for the request's line in the log. */
export function noteProblem(error: unknown, response: Response): Problem {
  const problem = problemOf(error);
  response.locals.code = problem.code;
  if (problem.status >= 500 && !(error instanceof HttpError)) response.locals.error = error;
  return problem;
}

// eslint-disable-next-line @typescript-eslint/no-unused-vars -- Express counts the parameters.
export const answerWithProblem: ErrorRequestHandler = (error, request, response, _next) => {
  const problem = noteProblem(error, response);
  if (response.headersSent) return void response.destroy();
  response.removeHeader('Content-Disposition');
  if (error instanceof HttpError) response.set(error.extras.headers ?? {});
  response.status(problem.status).type('application/problem+json').json(problem);
  discardRest(request);
};

function discardRest(request: Request): void {
  if (request.complete) return;
  const timer = setTimeout(() => request.socket.destroy(), LINGER_MS).unref();
  request.once('close', () => clearTimeout(timer)).resume();
}
