import type { Request, Response } from 'express';
import { HttpError } from '../problems.js';

export function stalled(): HttpError {
  return new HttpError(408, 'stalled', 'The client stalled for too long.', {
    headers: { Connection: 'close' },
  });
}

export function hungUp(): HttpError {
  return new HttpError(499, 'hung-up', 'The client hung up.');
}

/** Aborts when the client hangs up, or stalls in mid-upload. Waiting for a result is no stall. */
export function whileClientWaits(request: Request, response: Response): AbortSignal {
  const controller = new AbortController();
  response.once('close', () => {
    if (!response.writableFinished) controller.abort(hungUp());
  });
  // Listening replaces Node's own answer to a quiet socket, which is to destroy it.
  response.on('timeout', () => {
    if (response.headersSent) response.destroy();
    else if (!request.complete) controller.abort(stalled());
  });
  if (request.socket.destroyed) controller.abort(hungUp());
  return controller.signal;
}
