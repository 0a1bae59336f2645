import type { Expression } from '../../dataflow/ast';
import { isLoad, selection, stringIn } from '../../monitor/rules/code/syntax';
import {
  argumentOf,
  calledName,
  codeOf,
  enclosing,
  type NodeOf,
  receiverOf,
  rootName
} from '../../monitor/rules/walk';
import type { Subject } from '../../monitor/subject';
import { insert, type Patch, quoted, quotedList, refuse, removeItems, replace } from './patch';
import {
  columnsIn,
  type Found,
  isSplit,
  type Line,
  programOf,
  resolved,
  termsOf,
  valueSet
} from './program';

/** Where a model's inputs are picked from a table, and how to leave some columns out there. */
export interface Pick {
  readonly line: Line;
  readonly table?: string;
  /** None if the columns are not among those picked. */
  readonly patches: readonly Patch[];
  /** The rows are split afterwards, so the test rows lose the columns too. */
  readonly beforeSplit?: boolean;
  /** Nothing is picked: it is a whole table, which can as well lose them further on. */
  readonly whole?: boolean;
}

const KEEPS_COLUMNS = /^(copy|fillna|astype|dropna|drop_duplicates|sort_values|sort_index|sample)$/;
const MAKES_ARRAY = /^(fit_transform|transform|array|asarray|scale|add_constant)$/;

/** Follows a model's inputs back to where their columns are picked. Throws `Unsafe` if it cannot. */
export class Picks {
  constructor(
    private readonly subject: Subject,
    private readonly columns: readonly string[]
  ) {}

  behind(found: Found): Pick {
    const { line, node } = found;
    const from = (inner: Expression | undefined): Pick =>
      this.behind({ line, node: inner ?? refuse() });
    const fixed = (inner: Expression | undefined): Pick => ({ ...from(inner), whole: false });
    const name = calledName(node);
    if (node.kind === 'name') return this.variable(found, node.id);
    if (node.kind === 'subscript') return this.subscript(line, node);
    if (node.kind === 'attribute' && node.name === 'values') return fixed(node.object);
    if (node.kind !== 'call') return refuse();
    if (name === 'to_numpy') return fixed(receiverOf(node));
    if (MAKES_ARRAY.test(name)) return fixed(node.args[0]);
    if (KEEPS_COLUMNS.test(name)) return from(receiverOf(node));
    if (isLoad(node)) return { ...this.dropAfter(found), whole: true };
    if (name === 'select_dtypes') return this.dropAfter(found);
    if (name === 'get_dummies') {
      // A column that the code never names may be one that this call makes.
      const isNamed = this.columns.every(one => programOf(this.subject).some(at => names(at, one)));
      return isNamed ? fixed(node.args[0]) : this.dropAfter(found);
    }
    const dropped = name === 'drop' ? droppedBy(node) : undefined;
    const patches = dropped ? this.addTo({ line, node: dropped }) : refuse();
    return patches ? { line, table: rootName(node), patches } : this.dropAfter(found);
  }

  /** Takes the columns out of the lists that an expression is made of. */
  removeFrom(found: Found): Patch[] {
    return termsOf(this.subject, found).flatMap(({ line, node }) => {
      const { cell } = line;
      const text = (item: Expression): string =>
        stringIn(resolved(this.subject, { line, node: item }).node) ?? refuse();
      if (node.kind === 'list')
        return removeItems(cell, node.items, item => this.columns.includes(text(item)));
      if (node.kind === 'comprehension') {
        const { element } = node;
        if (element.kind !== 'name' || cell.source[node.start] !== '[') refuse();
        const { iterable, conditions } = node.loops.at(-1)!;
        const last = conditions.at(-1) ?? iterable;
        const closing = /^[\s)]*\)|^/.exec(cell.source.slice(last.end, node.end))![0];
        const test = ` if ${element.id} not in ${quotedList(cell, this.columns)}`;
        return insert(cell, last.end + closing.length, test);
      }
      if (/^(tolist|to_list)$/.test(calledName(node)))
        return this.removeFrom({ line, node: receiverOf(node)! });
      if (node.kind === 'call' && /^(drop|difference)$/.test(calledName(node)) && node.args[0])
        return this.addTo({ line, node: node.args[0] }) ?? refuse();
      return this.columns.includes(text(node)) ? refuse() : [];
    });
  }

  private variable(found: Found, name: string): Pick {
    const earlier = programOf(this.subject).slice(0, found.line.at).toReversed();
    const own = found.line.sites.find(({ node }) => node === found.node);
    const scope = own && enclosing(own, 'function', 'lambda');
    if (scope || found.line.touches.find(one => one.name === name)?.kind === 'binds') {
      // `X = X.fillna(0)` reads the name before it binds it, and a loop binds it first.
      if (!found.line.later.some(one => one.name === name)) refuse();
    }
    for (const line of earlier) {
      const kinds = line.touches.filter(one => one.name === name).map(({ kind }) => kind);
      // The column is made or changed here, so it can go only afterwards.
      if (kinds.includes('changes') && this.columns.some(column => names(line, column))) {
        const isStore =
          line.statement.kind === 'assign' && line.statement.targets[0]!.kind !== 'name';
        return isStore ? { ...this.dropAfter(found), whole: true } : refuse();
      }
      if (!kinds.includes('binds')) continue;
      const pick = this.behind({ line, node: valueSet(line, name) ?? refuse() });
      if (line.statement.kind === 'assign' && isSplit(line.statement.value))
        return { ...pick, whole: false, beforeSplit: true };
      return pick.whole ? { ...this.dropAfter(found), whole: true } : pick;
    }
    return refuse();
  }

  private subscript(line: Line, node: Expression & NodeOf<'subscript'>): Pick {
    const { object, index } = node;
    const isPositional = object.kind === 'attribute' && object.name === 'iloc';
    if (index.kind === 'slice')
      return {
        ...this.behind({ line, node: isPositional ? object.object : object }),
        whole: false
      };
    if (isPositional && index.kind === 'tuple' && index.items[1]?.kind === 'slice')
      return this.dropAfter({ line, node });
    const found = { line, node: selection(node)?.index ?? refuse() };
    const named = columnsIn(this.subject, found);
    // A model needs something to go by.
    if (named?.every(name => this.columns.includes(name))) refuse();
    return { line, table: rootName(node), patches: this.removeFrom(found) };
  }

  /** Adds the columns to those that are dropped, if the call itself lists them. */
  private addTo(found: Found): Patch[] | undefined {
    const { line, node } = found;
    const { cell } = line;
    const named = columnsIn(this.subject, found);
    const missing = this.columns.filter(column => !named?.includes(column));
    const more = missing.map(column => `, ${quoted(cell, column)}`).join('');
    if (!more) return [];
    if (node.kind === 'list' && node.items[0]) return [insert(cell, node.items.at(-1)!.end, more)];
    if (stringIn(resolved(this.subject, found).node) === undefined) return undefined;
    return [replace(cell, node, `[${codeOf(cell.module, node)}${more}]`)];
  }

  private dropAfter({ line, node }: Found): Pick {
    const call = `.drop(columns=${quotedList(line.cell, this.columns)})`;
    return { line, table: rootName(node), patches: [insert(line.cell, node.end, call)] };
  }
}

export const names = ({ sites }: Line, column: string): boolean =>
  sites.some(
    ({ node }) => stringIn(node) === column || (node.kind === 'attribute' && node.name === column)
  );

/** The argument that names the columns which a call of `drop` removes. */
export function droppedBy(call: NodeOf<'call'>): Expression | undefined {
  const axis = argumentOf(call, 1, 'axis');
  const isOfColumns = axis?.kind === 'constant' && (axis.value === 1 || axis.value === 'columns');
  return isOfColumns ? argumentOf(call, 0, 'labels') : argumentOf(call, undefined, 'columns');
}
