import type { SingleBar } from 'cli-progress';

/** Work that ends sooner shows no bar, and does not pay for loading one. */
const DELAY_MS = 500;

export interface Progress {
  /** `done` may be fractional. */
  update(done: number): void;
  stop(): void;
}

/** There is one terminal, so there is at most one bar. */
let bar: SingleBar | undefined;

/** Clears the bar's line for other output. The bar draws itself again below it. */
export function eraseProgress(): void {
  if (bar) process.stderr.write('\r\x1b[K');
}

/** Shows a bar on standard error, if that is a terminal. */
export function startProgress(label: string, total: number): Progress {
  let done = 0;
  let stopped = false;

  async function show(): Promise<void> {
    const { SingleBar, Presets } = (await import('cli-progress')).default;
    if (stopped) return;
    const count = total > 1 ? `  {count}/${total}` : '';
    bar = new SingleBar(
      {
        format: `${label} {bar} {percentage}%${count}  {duration_formatted}`,
        barsize: 24,
        clearOnComplete: true,
        forceRedraw: true,
        linewrap: true,
      },
      Presets.shades_classic,
    );
    bar.start(total, done, { count: Math.floor(done) });
  }

  const timer = process.stderr.isTTY ? setTimeout(show, DELAY_MS) : undefined;
  return {
    update(value) {
      done = value;
      bar?.update(done, { count: Math.floor(done) });
    },
    stop() {
      stopped = true;
      clearTimeout(timer);
      bar?.stop();
      bar = undefined;
    },
  };
}
