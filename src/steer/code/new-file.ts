import { argument } from '../../dataflow/operations';
import { textOf } from '../../dataflow/values';
import { filesOf } from '../../monitor/rules/code/files';
import { normal } from '../../monitor/rules/code/overwriting-raw-data';
import { fileName, quote } from '../../summary/words';
import type { Bench } from '../../verify/bench';
import { type Case, type Patch, quoted, refuse, replace, type Rewrite } from './patch';

/** A name beside the file that neither the folder nor the notebook has. */
async function freePath(bench: Bench, path: string, used: ReadonlySet<string>): Promise<string> {
  for (let number = 1; ; number++) {
    const mark = number > 1 ? `_new${number}` : '_new';
    const next = path.replace(/(?:(?<=[^\\/])\.[a-z]\w*)*$/i, endings => mark + endings);
    if (!used.has(normal(next)) && !(await bench.fileHash(next))) return next;
  }
}

/** Saves under a new name. The steps below that load or save the file follow it there. */
export async function newFile(
  { subject, warning, fault }: Case<'overwritten-input'>,
  bench: Bench
): Promise<Rewrite> {
  const path = fault.path ?? refuse();
  const accesses = subject.code.flatMap(cell => filesOf(cell.facts).map(one => ({ ...one, cell })));
  const isSame = (other?: string): boolean => other !== undefined && normal(other) === normal(path);
  const first = accesses.findIndex(
    ({ cell, operation, access, path: own }) =>
      cell.id === warning.cellId &&
      operation.line === warning.line &&
      access === 'writes' &&
      isSame(own)
  );
  const later = accesses.slice(first);
  // A file whose name only a run can tell may be this one.
  if (first < 0 || later.some(one => one.access === 'reads' && one.path === undefined)) refuse();
  const { operation: write } = later[0]!;
  const mode = argument(write, write.name === 'open' ? 1 : undefined, 'mode');
  // What is added to a file means little without the rest of it.
  if (mode && !textOf(mode)?.startsWith('w')) refuse();

  const next = await freePath(bench, path, new Set(accesses.map(one => normal(one.path ?? ''))));
  const patches = later
    .filter(one => isSame(one.path))
    .map(({ cell, operation: { node, args, inFunction } }): Patch => {
      if (inFunction || node?.kind !== 'call') refuse();
      const written = [...node.args, ...node.keywords.map(({ value }) => value)];
      const given = written[args.findIndex(({ value }) => isSame(textOf(value)))];
      return replace(cell, given ?? refuse(), quoted(cell, next));
    });
  const [old, fresh] = [path, next].map(one => quote(fileName(one)));
  return {
    title: `Save as ${fresh}`,
    detail: `Leaves ${old} alone${patches.length > 1 ? ', and has the later steps use the new file' : ''}. If the step has already run, this does not bring the original back: restore it from its source.`,
    patches
  };
}
