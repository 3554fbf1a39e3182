/**
 * Runs a synchronous call into a C library that prints its complaints and cannot be told not to.
 * No other code can run meanwhile, so no other message is lost.
 */
export function quietly<T>(call: () => T): T {
  const { error } = console;
  console.error = () => {};
  try {
    return call();
  } finally {
    console.error = error;
  }
}
