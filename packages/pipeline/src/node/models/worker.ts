import type { NetworkKind, Session, Tensor } from '../../networks/session.js';
import { openModel } from './runtime.js';
import type { NetworkTask } from './threads.js';

const sessions: Partial<Record<NetworkKind, Promise<Session>>> = {};

/** What the threads of `NetworkThreads` do. */
export default async function run({
  signature,
  file,
  provider,
  input,
}: NetworkTask): Promise<Tensor> {
  const session = await (sessions[signature.kind] ??= openModel(signature, file, provider));
  return session.run(input);
}
