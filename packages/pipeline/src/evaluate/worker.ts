import { requirePeer } from '../node/peers.js';
import { openBench } from './bench.js';
import { perform, type TaskResult, type Task } from './tasks.js';

const bench = await openBench(requirePeer('piscina').workerData);

export default (task: Task): Promise<TaskResult> => perform(bench, task);
