/**
 * Keeps the tables built for each distinct set of arguments, so that a new stage per clip costs
 * next to nothing. A program uses a handful of settings, so nothing is evicted.
 */
export function memoize<Args extends (number | string)[], Tables>(
  build: (...args: Args) => Tables,
): (...args: Args) => Tables {
  const built = new Map<string, Tables>();
  return (...args) => {
    const key = args.join();
    const tables = built.get(key) ?? build(...args);
    built.set(key, tables);
    return tables;
  };
}
