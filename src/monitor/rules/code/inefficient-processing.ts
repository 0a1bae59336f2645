import type { Expression, Module } from '../../../dataflow/ast';
import { count } from '../../../summary/words';
import { outputText } from '../../../workspace/outputs';
import { factAt } from '../../evidence';
import type { Rule } from '../../rule';
import type { Subject } from '../../subject';
import {
  argumentOf,
  calledName,
  enclosing,
  type Node,
  nodesIn,
  receiverOf,
  remembered,
  rootName,
  sitesOf
} from '../walk';
import { itemsIn, numberIn, stringIn } from './syntax';
import { type Load, scenesOf, tableOf } from './tables';

/** pandas walks about this many rows in a second. */
const MANY_ROWS = 10_000;
/** Each round copies all the rows so far, which takes seconds after this many. */
const MANY_ROUNDS = 1_000;

/** Work that is done one row at a time, over a table or for a stated number of rounds. */
interface Crawl {
  readonly line: number;
  readonly grows: boolean;
  readonly table?: Expression;
  readonly rounds?: number;
  /** The table that gets one row in each round, so that its size tells the rounds. */
  readonly grown?: string;
  /** It may have no faster form, so only a known size makes it worth a note. */
  readonly doubtful?: boolean;
}

/** The table in `df.iterrows()`, `df.index`, `range(len(df))` or `range(df.shape[0])`. */
function tableWalked(node: Expression): Expression | undefined {
  if (node.kind === 'attribute') return node.name === 'index' ? node.object : undefined;
  if (node.kind !== 'call') return undefined;
  const [name, last] = [calledName(node), node.args.at(-1)];
  if (/^iter_?(rows|tuples)$/.test(name)) return receiverOf(node);
  if (/^(tqdm|enumerate)$/.test(name)) return node.args[0] && tableWalked(node.args[0]);
  if (name !== 'range') return undefined;
  if (last?.kind === 'call') return calledName(last) === 'len' ? last.args[0] : undefined;
  const shape = last?.kind === 'subscript' && numberIn(last.index) === 0 && last.object;
  return shape && shape.kind === 'attribute' ? shape.object : undefined;
}

/** `df = pd.concat([df, row])`, `df = df.append(row)` or `df.loc[len(df)] = row`. */
function growsTable(node: Node): boolean {
  if (node.kind !== 'assign') return false;
  const [{ value }, target] = [node, node.targets[0]!];
  if (target.kind === 'subscript') {
    return calledName(target.index) === 'len' && target.object.kind === 'attribute';
  }
  if (value.kind !== 'call' || !/^(concat|_?append)$/.test(calledName(value))) return false;
  const parts = calledName(value) === 'concat' ? value.args.flatMap(itemsIn) : [receiverOf(value)];
  return target.kind === 'name' && parts.some(part => rootName(part) === target.id);
}

/** `rows.head(1)`, `pd.DataFrame([row])` or `row.to_frame()`. */
function isOneRow(node: Node): boolean {
  const first = node.kind === 'call' ? node.args[0] : undefined;
  if (/^(head|tail)$/.test(calledName(node))) return numberIn(first) === 1;
  if (calledName(node) === 'DataFrame') return first?.kind === 'list' && first.items.length === 1;
  return calledName(node) === 'to_frame';
}

const crawlsIn = remembered((module: Module): Crawl[] => {
  const growing = new Map(
    sitesOf(module, 'assign')
      .filter(({ node }) => growsTable(node))
      .map(site => [enclosing(site, 'for')?.node, site.node.targets[0]])
  );
  const loops = sitesOf(module, 'for').flatMap(({ node }): Crawl[] => {
    const { line, iterable, body } = node;
    const [table, grows] = [tableWalked(iterable), growing.has(node)];
    if (!table) {
      const stop = iterable.kind === 'call' && calledName(iterable) === 'range' && iterable.args;
      const rounds = stop && stop.length === 1 ? numberIn(stop[0]) : undefined;
      const addsRow = nodesIn(...body).some(isOneRow);
      const grown = addsRow ? rootName(growing.get(node)) : undefined;
      return grows ? [{ line, grows, rounds, grown }] : [];
    }
    const inside = nodesIn(...body);
    if (inside.some(inner => inner.kind === 'break')) return [];
    if (!grows && calledName(iterable) === 'itertuples') return [];
    const stores = inside.some(
      inner =>
        inner.kind === 'update' ||
        calledName(inner) === 'append' ||
        (inner.kind === 'assign' && inner.targets[0]!.kind === 'subscript')
    );
    return [{ line, grows, table, doubtful: !stores && !grows }];
  });
  const applied = sitesOf(module, 'call').flatMap(({ node }): Crawl[] => {
    const axis = calledName(node) === 'apply' ? argumentOf(node, 1, 'axis') : undefined;
    if (numberIn(axis) !== 1 && stringIn(axis) !== 'columns') return [];
    const work = node.args[0];
    const plain = work?.kind === 'lambda' && !nodesIn(work).some(({ kind }) => kind === 'call');
    return [{ line: node.line, grows: false, table: receiverOf(node), doubtful: !plain }];
  });
  const listed = sitesOf(module, 'comprehension').flatMap(({ node }): Crawl[] => {
    const { iterable } = node.loops[0]!;
    const table = tableWalked(iterable);
    const looksUp = nodesIn(node.element).some(
      part => part.kind === 'subscript' && rootName(part) === rootName(table)
    );
    const isSlow = table && (looksUp || calledName(iterable) === 'iterrows');
    return isSlow ? [{ line: node.line, grows: false, table, doubtful: true }] : [];
  });
  return [...loops, ...applied, ...listed];
});

/** The rows of each loaded table, where an output shows its shape. */
const shownRows = remembered((subject: Subject) => {
  const rows = new Map<Load, number>();
  for (const { cell, held } of scenesOf(subject)) {
    const loads = new Set(
      sitesOf(cell.module, 'name').flatMap(({ node }) => held(node)?.load ?? [])
    );
    const [load] = loads;
    if (!load || loads.size > 1) continue;
    const shown = /\((\d+), \d+\)|Index: (\d+) entries|(\d+) rows [x×]/.exec(
      outputText(cell.outputs)
    );
    const number = Number(shown?.slice(1).find(Boolean));
    if (number > (rows.get(load) ?? 0)) rows.set(load, number);
  }
  return rows;
});

export const inefficientProcessing: Rule = {
  id: 'inefficient-processing',
  title: 'Slow row-by-row work',
  severities: ['note'],
  sources: ['code', 'run'],
  why: 'Working on one row at a time is often a hundred times slower than working on whole columns. The result is the same, but every rerun and check has to wait for it.',
  firesWhen:
    'A loop or a row-wise `apply` goes through a loaded table, or a table is grown in a long loop.',
  quietWhen:
    'The table is known to have under 10,000 rows, or is a summary or a sample, or the loop has few rounds.',
  examples: {
    fires: {
      notebook: `orders = pd.read_csv('orders.csv')
for index, order in orders.iterrows():
    orders.loc[index, 'total'] = order['price'] * order['quantity']`
    },
    quiet: {
      notebook: `orders = pd.read_csv('orders.csv')
orders['total'] = orders['price'] * orders['quantity']`
    }
  },
  check(subject) {
    const slow = scenesOf(subject).flatMap(scene =>
      crawlsIn(scene.cell.module).flatMap(({ line, grows, table, rounds, grown, doubtful }) => {
        const { load, rows: counted } = table ? tableOf(scene, table) : {};
        const { cell } = scene;
        const own = cell.measured?.frames?.findLast(
          ({ name }) => name === (grown ?? rootName(table))
        );
        const rows =
          rounds ??
          (load || grown ? own?.after.rows : undefined) ??
          counted ??
          (load && shownRows(subject).get(load));
        const matters = rows ? rows >= (grows ? MANY_ROUNDS : MANY_ROWS) : load && !doubtful;
        return matters ? [{ cell, line, grows, rows }] : [];
      })
    );
    const [first] = slow;
    if (!first) return [];
    const rows = first.rows ? count(first.rows, 'row') : 'a whole table';
    return [
      {
        severity: 'note',
        cellId: first.cell.id,
        line: first.line,
        message: first.grows
          ? `This step builds ${rows} by copying everything so far for each new row, which gets slower with every row.`
          : `This step goes through ${rows} one row at a time, which is far slower than working on whole columns.`,
        evidence: slow
          .slice(0, 5)
          .map(({ cell, line }) => factAt(cell, line, 'Rows are handled one at a time here.')),
        repairs: [
          first.grows
            ? 'Collect the rows in a list, and make the table once at the end.'
            : 'Calculate on whole columns at once.'
        ]
      }
    ];
  }
};
