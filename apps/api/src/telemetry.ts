import type { RequestHandler } from 'express';
import { collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { clientAddress } from './guards/keys.js';
import type { Services } from './services.js';

/** Prometheus metrics, and the middleware that times and logs each request. */
export function createTelemetry({ log, jobs, streams }: Services): {
  metrics: Registry;
  observe: RequestHandler;
} {
  const metrics = new Registry();
  const registers = [metrics];
  collectDefaultMetrics({ register: metrics });
  for (const [name, help, capacity] of [
    ['whospoke_jobs', 'Uploads being received, waiting or being worked on', jobs],
    ['whospoke_live_streams', 'Open live streams', streams],
  ] as const) {
    new Gauge({
      name,
      help,
      registers,
      collect(): void {
        this.set(capacity.used);
      },
    });
  }
  const durations = new Histogram({
    name: 'whospoke_request_duration_seconds',
    help: 'From the start of a request to the end of its answer or of its live stream',
    labelNames: ['method', 'route', 'status'],
    buckets: [0.005, 0.02, 0.1, 0.5, 2, 10, 60, 300],
    registers,
  });

  const observe: RequestHandler = (request, response, next) => {
    const stopTimer = durations.startTimer();
    const client = clientAddress(request);
    response.once('close', () => {
      // The route's pattern and never the URL, which holds people's names.
      const route: string = request.route?.path ?? 'other';
      const isAnswered = response.writableEnded || response.statusCode === 101;
      const labels = {
        method: request.method,
        route,
        status: isAnswered ? response.statusCode : 499,
      };
      const ms = Math.round(stopTimer(labels) * 1e4) / 10;
      const { code, error } = response.locals;
      log[error ? 'error' : 'info']({ ...labels, ms, client, code, err: error }, 'request');
    });
    next();
  };
  return { metrics, observe };
}
