import { fact, factInFile } from '../../monitor/evidence';
import type { CodeCell, Subject } from '../../monitor/subject';
import type { Warning } from '../../monitor/warning';
import type { Card, Detail, Line, Link } from '../../summary/card';
import { shorten } from '../../summary/words';
import type { Anchor } from '../../trace/inquiry';
import type { Cell } from '../../workspace/notebook';
import type { Bench } from '../bench';
import { upstream } from '../checks/states';

/** What an anchor points at, in the notebook as it now stands. */
export interface Focus {
  readonly anchor: Anchor;
  /** What it pointed at is no longer there. A file is not looked for. */
  readonly gone: boolean;
  /** For a file, the cells that write or read it. */
  readonly cells: readonly Cell[];
  readonly card?: Card;
  readonly warnings: readonly Warning[];
  /** The file itself, or those that its line, warning or card leads to. */
  readonly paths: readonly string[];
}

const cellIdsIn = (links: readonly Link[]): string[] =>
  links.flatMap(link => (link.type === 'cell' ? link.cellId : []));
const pathsIn = (links: readonly Link[]): string[] =>
  links.flatMap(link => (link.type === 'file' ? link.path : []));
const linksOf = (lines: readonly Line[]): Link[] => lines.flatMap(line => line.links);

export function detailsOf(card: Card): Detail[] {
  return [...card.steps.flatMap(step => step.details), ...card.files];
}

function cardOf(bench: Bench, cellId: string | undefined): Card | undefined {
  return bench.cards().find(card => card.cellIds.includes(cellId ?? ''));
}

export function focusOn(bench: Bench, anchor: Anchor): Focus {
  const focus = (ids: readonly string[], paths: string[], given: Partial<Focus> = {}): Focus => {
    const cells = [...new Set(ids)].flatMap(id => bench.notebook.cell(id) ?? []);
    return {
      anchor,
      gone: cells.length + paths.length === 0,
      cells,
      card: cardOf(bench, cells[0]?.id),
      warnings: bench.warnings().filter(({ cellId }) => ids.includes(cellId)),
      paths: [...new Set(paths)],
      ...given
    };
  };
  switch (anchor.type) {
    case 'cell':
    case 'output':
      return focus([anchor.cellId], []);
    case 'card': {
      const card = bench.cards().find(({ id }) => id === anchor.cardId);
      const paths = pathsIn(linksOf(card?.files ?? []));
      return focus(card?.cellIds ?? [], paths, { card, gone: !card });
    }
    case 'line': {
      const card = bench.cards().find(({ id }) => id === anchor.cardId);
      const linked = cellIdsIn(anchor.line.links);
      // A summary leads to the text that repeats it, and rests on all of its card.
      const isText = (id: string): boolean => bench.notebook.cell(id)?.type === 'markdown';
      const behind = linked.length > 0 && linked.every(isText) ? (card?.cellIds ?? []) : [];
      return focus([...linked, ...behind], pathsIn(anchor.line.links), { card });
    }
    case 'warning': {
      const warnings = bench.warnings().filter(({ key }) => key === anchor.key);
      const links = linksOf(warnings.flatMap(({ evidence }) => evidence));
      const ids = [...warnings.map(({ cellId }) => cellId), ...cellIdsIn(links)];
      return focus(ids, [...warnings.flatMap(({ file }) => file ?? []), ...pathsIn(links)], {
        warnings
      });
    }
    case 'file': {
      const { path } = anchor;
      const names = (line: Line): boolean => pathsIn(line.links).includes(path);
      const writers = bench
        .subject()
        .runs.flatMap(({ dir, state }) =>
          path.startsWith(`${dir}/`)
            ? (state.files.get(path.slice(dir.length + 1))?.cellId ?? [])
            : []
        );
      const users = bench
        .cards()
        .flatMap(card => card.steps)
        .flatMap(step => (step.details.some(names) ? step.cellIds : []));
      return focus([...writers, ...users], [path], {
        card: bench.cards().find(card => detailsOf(card).some(names)),
        warnings: bench
          .warnings()
          .filter(({ file, evidence }) => file === path || evidence.some(names))
      });
    }
  }
}

/** The earlier cells whose values these build on, nearest first. */
export function dependenciesOf(subject: Subject, cells: readonly Cell[]): CodeCell[] {
  const ids = cells.map(({ id }) => id);
  return upstream(subject, ids)
    .filter(({ id }) => !ids.includes(id))
    .reverse();
}

/** A cell by what it does, as a line that leads to it. */
export function cellLine(
  bench: Pick<Bench, 'cards' | 'notebook'>,
  cell: Cell,
  line?: number
): Line {
  const step = bench
    .cards()
    .flatMap(card => card.steps)
    .find(({ cellIds }) => cellIds.includes(cell.id));
  const position = bench.notebook.cells().findIndex(({ id }) => id === cell.id) + 1;
  const text = shorten(cell.muse?.title || step?.text || `Cell ${position}`, 70);
  return fact(text, { cellId: cell.id, line });
}

export function fileLine(path: string): Line {
  return factInFile(path, path);
}
