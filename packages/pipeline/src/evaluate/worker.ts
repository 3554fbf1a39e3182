import { requirePeer } from '../node/peers.js';
import { openBench } from './bench.js';
import { perform, type Outcome, type Task } from './tasks.js';

const bench = await openBench(requirePeer('piscina').workerData);

export default (task: Task): Promise<Outcome> => perform(bench, task);
