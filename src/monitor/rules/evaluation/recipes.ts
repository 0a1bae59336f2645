import type { Expression } from '../../../dataflow/ast';
import type { Columns, Fit } from '../../../dataflow/flow';
import { textOf } from '../../../dataflow/values';
import type { CodeCell, Subject } from '../../subject';
import { argumentOf, calledName, type Node, type NodeOf, nodesIn, sitesOf } from '../walk';
import { cellAt, type Spot } from './places';

/** How the code computes one column. */
export interface Recipe {
  readonly column: string;
  readonly place: Spot;
  /** The columns that its own statement names. */
  readonly uses: readonly string[];
  readonly calls: readonly NodeOf<'call'>[];
  /** The columns that it subtracts from a running total, which leaves the earlier rows' total. */
  readonly deducts: readonly string[];
}

function textIn({ facts }: CodeCell, node: Node): string | undefined {
  if (node.kind === 'name') return textOf(facts.defines.get(node.id) ?? facts.uses.get(node.id));
  if (node.kind === 'attribute') return node.name;
  return node.kind === 'constant' && typeof node.value === 'string' ? node.value : undefined;
}

/** Undefined where one statement sets several columns, since what went into which is not known. */
function formulaOf(cell: CodeCell, column: string, line: number): Expression | undefined {
  const above = sitesOf(cell.module, 'assign').filter(({ node }) => node.line <= line);
  const setsIt = ({ line: own, targets: [target] }: NodeOf<'assign'>): boolean =>
    own === line && target?.kind === 'subscript' && textIn(cell, target.index) === column;
  // Semicolons put several statements on one line.
  const statement = (above.findLast(({ node }) => setsIt(node)) ?? above.at(-1))?.node;
  if (!statement) return undefined;
  const keyword = nodesIn(statement.value)
    .flatMap(node => (node.kind === 'call' && calledName(node) === 'assign' ? node.keywords : []))
    .find(({ name }) => name === column);
  const [target] = statement.targets;
  const isColumn = target?.kind === 'subscript' && target.index.kind !== 'list';
  return keyword?.value ?? (isColumn && statement.line === line ? statement.value : undefined);
}

/** The recipe of a column that is set at this place, perhaps from some of these columns. */
export function recipeAt(
  subject: Subject,
  column: string,
  { place, from }: { place: Spot; from: readonly string[] }
): Recipe | undefined {
  const cell = cellAt(subject, place);
  const formula = formulaOf(cell, column, place.line);
  if (!formula) return undefined;
  const nodes = nodesIn(formula);
  const namedIn = (parts: readonly Node[]): string[] => {
    const texts = new Set(parts.map(node => textIn(cell, node)));
    return from.filter(name => texts.has(name));
  };
  const deducted = nodes.flatMap(node =>
    node.kind === 'binary' && node.operator === '-' && calledName(node.left) === 'cumsum'
      ? nodesIn(node.right)
      : []
  );
  const calls = nodes.filter(node => node.kind === 'call');
  return { column, place, calls, uses: namedIn(nodes), deducts: namedIn(deducted) };
}

/** A column's recipe and those of the computed columns behind it, as far as `follows` allows. */
export function recipesBehind(
  subject: Subject,
  columns: Columns,
  column: string,
  follows: (recipe: Recipe) => boolean = () => true
): Recipe[] {
  const recipes: Recipe[] = [];
  const names = new Set([column]);
  for (const name of names) {
    const derivation = columns.derived.get(name);
    const recipe = derivation && recipeAt(subject, name, derivation);
    if (!recipe || !follows(recipe)) continue;
    recipes.push(recipe);
    recipe.uses.forEach(used => names.add(used));
  }
  return recipes;
}

export function holds({ rest, named, dropped }: Columns, column: string): boolean {
  return named.includes(column) || (rest && !dropped.includes(column));
}

export function computedInputs({ x: { columns } }: Fit): string[] {
  return columns ? [...columns.derived.keys()].filter(name => holds(columns, name)) : [];
}

/** The one column that a model learns to predict. */
export function targetOf({ y }: Fit): string | undefined {
  return y?.columns?.named.length === 1 && !y.columns.rest ? y.columns.named[0] : undefined;
}

/** How a call takes values from later rows, if it does. */
export function lookAhead(call: NodeOf<'call'>): 'shift' | 'window' | 'fill' | undefined {
  const name = calledName(call);
  const constant = (position: number | undefined, keyword: string): unknown => {
    const given = argumentOf(call, position, keyword);
    return given?.kind === 'constant' ? given.value : undefined;
  };
  if (/^(shift|diff|pct_change)$/.test(name)) {
    const periods = argumentOf(call, 0, 'periods');
    const isNegated = periods?.kind === 'unary' && periods.operator === '-';
    return isNegated || Number(constant(0, 'periods')) < 0 ? 'shift' : undefined;
  }
  if (name.startsWith('rolling')) return constant(undefined, 'center') ? 'window' : undefined;
  const method = String(constant(undefined, 'method') ?? constant(undefined, 'strategy'));
  if (name === 'interpolate') return /^(pad|ffill|zero)$/.test(method) ? undefined : 'fill';
  const isBackward = /^(bfill|backfill|backward(_fill)?)$/;
  return isBackward.test(name.startsWith('fill') ? method : name) ? 'fill' : undefined;
}
