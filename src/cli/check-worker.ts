// One of the threads of `jupyter muse check`. It takes the next file until none is left.
import { parentPort, workerData } from 'node:worker_threads';
import { loadParser } from '../dataflow/parser';
import { locate } from './assets';
import { checkFile } from './check-file';
import type { Share } from './check-threads';

const { files, taken } = workerData as Share;
const parser = await loadParser(locate);
for (let at; (at = Atomics.add(taken, 0, 1)) < files.length;)
  parentPort!.postMessage({ at, entry: await checkFile(files[at]!, parser) });
