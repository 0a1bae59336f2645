import { hashText } from '../trace/hash';
import type { Basis } from '../trace/inquiry';
import { type Cell, sourceHash } from '../workspace/notebook';
import { IMAGE_TYPES, outputText } from '../workspace/outputs';
import type { Bench } from './bench';

const hashes = new WeakMap<object, string>();

/** Execution counts and the libraries' warnings, which show only once, are no part of a result. */
function outputsHash({ outputs }: Cell): string {
  if (!hashes.has(outputs)) {
    const shown = outputs.filter(one => one.output_type !== 'stream' || one.name !== 'stderr');
    const plots = shown.flatMap(one =>
      'data' in one ? IMAGE_TYPES.map(mime => String(one.data[mime] ?? '').replace(/\s/g, '')) : []
    );
    hashes.set(outputs, hashText(outputText(shown) + plots.join('')));
  }
  return hashes.get(outputs)!;
}

/**
 * What a result rests on. Give it the cells as they were when the check read them, so that an edit
 * made during the check leaves the result stale.
 */
export async function basisOf(
  bench: Pick<Bench, 'fileHash'>,
  cells: readonly Cell[],
  paths: readonly string[] = []
): Promise<Basis> {
  return {
    cells: cells.map(cell => ({ id: cell.id, hash: sourceHash(cell), outputs: outputsHash(cell) })),
    files: await Promise.all(
      [...new Set(paths)].map(async path => ({ path, hash: await bench.fileHash(path) }))
    )
  };
}

export function isStale(
  { cells, files }: Basis,
  cell: (id: string) => Cell | undefined,
  fileHash: (path: string) => string | undefined
): boolean {
  const changed = ({ id, hash, outputs }: Basis['cells'][number]): boolean => {
    const now = cell(id);
    return !now || sourceHash(now) !== hash || outputsHash(now) !== outputs;
  };
  return cells.some(changed) || files.some(({ path, hash }) => fileHash(path) !== hash);
}
