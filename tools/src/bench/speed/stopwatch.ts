const WARM_UP_MS = 150;
const BUDGET_MS = 400;
/** Work this long warms itself up, and runs only once. */
const LONG_MS = 1500;

type Clock = () => number;

export const wallClock: Clock = () => performance.now();

/** All threads of this process. Other programs disturb it far less than they do the wall clock. */
function cpuClock(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[(values.length - 1) >> 1];
}

/** The median time of `work`, in ms, once it is warm. */
export async function warmMs(work: () => unknown, clock: Clock = cpuClock): Promise<number> {
  const repeatFor = async (ms: number): Promise<number> => {
    const times: number[] = [];
    for (const end = clock() + ms; clock() < end;) {
      const start = clock();
      await work();
      times.push(clock() - start);
    }
    return median(times);
  };
  const cold = await repeatFor(WARM_UP_MS);
  return cold > LONG_MS ? cold : repeatFor(BUDGET_MS);
}
