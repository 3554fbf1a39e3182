import { on } from 'node:events';
import { pipeline } from 'node:stream/promises';
import busboy from 'busboy';
import type { Request, Response } from 'express';
import type { Capacity } from './guards/capacity.js';
import { whileClientWaits } from './guards/patience.js';
import { HttpError, invalid } from './problems.js';
import { Spool } from './spool.js';

export interface Upload {
  /** The bytes, or the path of a file that lasts as long as the work on it. */
  readonly audio: Uint8Array | string;
  readonly filename?: string;
}

/** Receives audio, as the raw body or as a form's files, within the limits on size and number. */
export class Uploads {
  private readonly spools = new Set<Spool>();

  constructor(
    private readonly capacity: Capacity,
    private readonly maxMegabytes: number,
  ) {
    // Uploads hold voices, so a server that is stopped at once leaves none behind either.
    process.once('exit', () => this.spools.forEach((spool) => spool.discard()));
  }

  /** The signal that `work` is given aborts when the client hangs up. */
  async use<Result>(
    response: Response,
    maxFiles: number,
    work: (uploads: Upload[], signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const request = response.req;
    this.checkSize(Number(request.get('content-length')));
    return this.capacity.admit(async () => {
      const signal = whileClientWaits(request, response);
      const spool = new Spool();
      this.spools.add(spool);
      if (request.get('expect')) response.writeContinue();
      try {
        const body = this.body(request, signal);
        const uploads = request.is('multipart')
          ? await readForm(request, body, { spool, maxFiles })
          : [{ audio: await spool.keep(body) }];
        return await work(uploads, signal);
      } catch (error) {
        throw signal.aborted ? signal.reason : error;
      } finally {
        this.spools.delete(spool);
        spool.discard();
      }
    });
  }

  // The request's own iterator would destroy the socket on a refusal, and the answer with it.
  private async *body(request: Request, signal: AbortSignal): AsyncGenerator<Buffer> {
    let size = 0;
    for await (const [chunk] of on(request, 'data', { signal, close: ['end'], highWaterMark: 8 })) {
      size += chunk.length;
      this.checkSize(size);
      yield chunk;
    }
    if (size === 0) throw invalid('Send the audio as the body, or as a file in a multipart form.');
  }

  private checkSize(bytes: number): void {
    if (bytes > this.maxMegabytes * 1e6) {
      throw new HttpError(
        413,
        'limit-exceeded',
        `An upload may be ${this.maxMegabytes} MB at most.`,
      );
    }
  }
}

async function readForm(
  request: Request,
  body: AsyncIterable<Buffer>,
  { spool, maxFiles }: { spool: Spool; maxFiles: number },
): Promise<Upload[]> {
  const uploads: Promise<Upload>[] = [];
  let hasOtherParts = false;
  try {
    const limits = { files: maxFiles, fields: 0 };
    const form = busboy({ headers: request.headers, defParamCharset: 'utf8', limits });
    form.on('filesLimit', () => (hasOtherParts = true));
    form.on('fieldsLimit', () => (hasOtherParts = true));
    form.on('file', (_field, file, { filename }) => {
      const upload = spool.keep(file).then((audio) => ({ audio, filename }));
      upload.catch((error: Error) => form.destroy(error));
      uploads.push(upload);
    });
    await pipeline(body, form);
  } catch (error) {
    // Busboy's complaints are the only errors here that have no code.
    const isMalformed = error instanceof Error && !('code' in error);
    throw isMalformed ? invalid(`The form cannot be read: ${error.message}.`) : error;
  } finally {
    await Promise.allSettled(uploads);
  }
  if (uploads.length === 0 || hasOtherParts) {
    const files = maxFiles === 1 ? 'one file' : `1 to ${maxFiles} files`;
    throw invalid(`The form must hold ${files} and nothing else. Options go in the query string.`);
  }
  return Promise.all(uploads);
}
