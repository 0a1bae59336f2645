import { EventEmitter, on } from 'node:events';
import { availableParallelism } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { locate } from './assets';
import type { Entry } from './check-file';

/** A thread has to load and warm up by itself, which fewer files would not repay. */
const FILES_PER_THREAD = 20;
const MOST_THREADS = 8;

/** What each thread is given. They count together in `taken`, so that each file goes to one. */
export interface Share {
  readonly files: readonly string[];
  readonly taken: Int32Array;
}

/**
 * The checker is much code of which little is hot. Before Node 24, V8 spends over a third of the
 * process's time on optimising it, on the cores that the threads need. This raises its bar 15-fold.
 */
export function optimiseLess(): void {
  const major = parseInt(process.versions.node);
  if (major === 20) setFlagsFromString('--interrupt-budget=1000000');
  else if (major === 22 || major === 23)
    setFlagsFromString('--invocation-count-for-turbofan=45000');
}

export function threadsFor(fileCount: number): number {
  return Math.min(Math.floor(fileCount / FILES_PER_THREAD), availableParallelism(), MOST_THREADS);
}

/** Gives the entries in the order of the files, each as soon as those before it are in. */
export async function* checkInThreads(
  files: readonly string[],
  count: number
): AsyncIterable<Entry> {
  const workerData: Share = { files, taken: new Int32Array(new SharedArrayBuffer(4)) };
  const news = new EventEmitter();
  for (let started = 0; started < count; started++) {
    new Worker(locate('check-worker.mjs'), { workerData })
      .on('message', message => news.emit('entry', message))
      .on('error', error => news.emit('error', error));
  }
  const entries: Entry[] = [];
  let next = 0;
  for await (const [{ at, entry }] of on(news, 'entry')) {
    entries[at] = entry;
    while (entries[next]) yield entries[next++]!;
    if (next === files.length) return;
  }
}
