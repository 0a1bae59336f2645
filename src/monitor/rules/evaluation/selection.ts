import type { Expression } from '../../../dataflow/ast';
import type { Subject } from '../../subject';
import { assignedBy, selection, stringIn, stringsIn } from '../code/syntax';
import { calledName, type Node, type NodeOf, nodesIn, rootName, sitesOf } from '../walk';
import { cellAt, positionOf, type Spot } from './places';

const namesIn = (...nodes: readonly Node[]): string[] =>
  nodesIn(...nodes).flatMap(node => (node.kind === 'name' ? node.id : []));

/** `df["speed"] = …` or `df.assign(speed=…)`. */
export const columnsSetBy = ({ targets, value }: NodeOf<'assign'>): string[] => [
  ...targets.flatMap(target => stringsIn(selection(target)?.index) ?? []),
  ...assignedBy(value).map(({ name }) => name)
];

/** The last line up to a model's training that computes one of these columns. */
export function makingOf(
  subject: Subject,
  training: Spot,
  columns: readonly string[]
): Spot | undefined {
  for (let position = positionOf(subject, training); position >= 0; position--) {
    const { id, module } = subject.code[position]!;
    const site = sitesOf(module, 'assign').findLast(
      ({ node }) => columnsSetBy(node).some(name => columns.includes(name)) && !converts(node)
    );
    if (site) return { cellId: id, line: site.node.line };
  }
  return undefined;
}

/** A column that is set from itself was there before. */
function converts({ targets: [target], value }: NodeOf<'assign'>): boolean {
  const column = target?.kind === 'subscript' ? stringIn(target.index) : undefined;
  return column !== undefined && nodesIn(value).some(node => stringIn(node) === column);
}

function picks(node: Node, columns: readonly string[]): boolean {
  switch (node.kind) {
    case 'list':
      return node.items.some(item => item.kind === 'constant' && columns.includes(`${item.value}`));
    case 'subscript':
      return node.index.kind === 'tuple' && node.index.items[1]?.kind === 'slice';
    case 'comprehension':
      return nodesIn(node).some(part => part.kind === 'attribute' && part.name === 'columns');
    default:
      return /^(drop|difference)$/.test(calledName(node));
  }
}

const written = (target: Expression): (string | undefined)[] =>
  target.kind === 'tuple' || target.kind === 'list'
    ? target.items.map(rootName)
    : [rootName(target)];

/**
 * The line that chose a model's inputs, where these columns would have to be left out: the last
 * one on the way to its training that picks columns, or else the training itself.
 */
export function selectionOf(subject: Subject, training: Spot, columns: readonly string[]): Spot {
  const given = sitesOf(cellAt(subject, training).module, 'call')
    .filter(({ node }) => node.line === training.line)
    .flatMap(({ node }) => node.args);
  if (nodesIn(...given).some(node => picks(node, columns))) return training;
  const wanted = new Set(namesIn(...given));
  for (let position = positionOf(subject, training); position >= 0; position--) {
    const { id, module } = subject.code[position]!;
    for (const { node } of sitesOf(module, 'assign').toReversed()) {
      if (id === training.cellId && node.line >= training.line) continue;
      if (!node.targets.flatMap(written).some(name => name && wanted.has(name))) continue;
      if (nodesIn(node.value).some(part => picks(part, columns))) {
        return { cellId: id, line: node.line };
      }
      namesIn(node.value).forEach(name => wanted.add(name));
    }
  }
  return training;
}
