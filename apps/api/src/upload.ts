import { on } from 'node:events';
import { pipeline } from 'node:stream/promises';
import type { Job, JobAudio, JobResult, WorkerPool } from '@whospoke/pipeline/node';
import busboy from 'busboy';
import type { Request, Response } from 'express';
import type { Capacity } from './guards/capacity.js';
import { whileClientWaits } from './guards/patience.js';
import { HttpError, invalid } from './problems.js';
import { clearSpools, Spool } from './spool.js';

export interface Upload {
  /** The bytes, or the path of a file that lasts as long as the work on it. */
  readonly content: JobAudio;
  readonly bytes: number;
  readonly type?: string;
  /** In a form. */
  readonly field?: string;
  readonly filename?: string;
}

/** Runs a job for as long as the client waits for it. */
type Run = <J extends Job>(job: J) => Promise<JobResult<J>>;

/** Receives files, as the raw body or in a form, within the limits on size and number. */
export class Uploads {
  constructor(
    private readonly pool: WorkerPool,
    private readonly capacity: Capacity,
    private readonly maxMegabytes: number,
  ) {
    clearSpools();
    // Uploads hold voices, so a server that is stopped at once leaves none behind either.
    process.once('exit', clearSpools);
  }

  /** Runs one job on one file. */
  run<J extends Job>(response: Response, jobFor: (audio: JobAudio) => J): Promise<JobResult<J>> {
    return this.use(response, 1, ([{ content }], run) => run(jobFor(content)));
  }

  async use<Result>(
    response: Response,
    maxFiles: number,
    work: (uploads: Upload[], run: Run) => Promise<Result>,
  ): Promise<Result> {
    const request = response.req;
    this.checkSize(Number(request.get('content-length')));
    return this.capacity.admit(async () => {
      const signal = whileClientWaits(request, response);
      const spool = new Spool();
      if (request.get('expect')) response.writeContinue();
      try {
        const body = this.body(request, signal);
        const uploads = request.is('multipart')
          ? await readForm(request, body, { spool, maxFiles })
          : [{ ...(await spool.keep(body)), type: request.get('content-type')?.split(';')[0] }];
        return await work(uploads, (job) => this.runJob(job, response, signal));
      } catch (error) {
        throw signal.aborted ? signal.reason : error;
      } finally {
        await spool.discard();
      }
    });
  }

  /** A track that is left out joins the result's `warnings`, and a header for other formats. */
  private async runJob<J extends Job>(
    job: J,
    response: Response,
    signal: AbortSignal,
  ): Promise<JobResult<J>> {
    const skipped = new Map<number, string>();
    const onSkippedTrack = (track: number, reason: string): void => void skipped.set(track, reason);
    const result = await this.pool.run(job, { signal, onSkippedTrack });
    if (skipped.size === 0) return result;
    response.set('Whospoke-Skipped-Tracks', [...skipped.keys()].join(', '));
    const { warnings = [] } = result as { warnings?: object[] };
    for (const [track, reason] of skipped) {
      warnings.push({
        code: 'skipped-track',
        message: `Audio track ${track} is left out. ${reason}`,
      });
    }
    return Object.assign(result as object, { warnings }) as JobResult<J>;
  }

  // The request's own iterator would destroy the socket on a refusal, and the answer with it.
  private async *body(request: Request, signal: AbortSignal): AsyncGenerator<Buffer> {
    let size = 0;
    for await (const [chunk] of on(request, 'data', { signal, close: ['end'], highWaterMark: 8 })) {
      size += chunk.length;
      this.checkSize(size);
      yield chunk;
    }
    if (size === 0) {
      throw invalid('The file is empty.', 'Send it as the body, or as a file in a multipart form.');
    }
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
    form.on('file', (field, file, { filename, mimeType: type }) => {
      const upload = spool.keep(file).then((kept) => ({ ...kept, field, filename, type }));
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
    throw invalid(
      `The form must hold ${files} and nothing else.`,
      'Options go in the query string.',
    );
  }
  return Promise.all(uploads);
}
