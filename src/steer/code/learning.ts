import type { Expression } from '../../dataflow/ast';
import { numberIn, selection } from '../../monitor/rules/code/syntax';
import {
  argumentOf,
  calledName,
  codeOf,
  type Node,
  nodesIn,
  receiverOf
} from '../../monitor/rules/walk';
import type { Subject } from '../../monitor/subject';
import { columnsIn, type Line } from './program';

/** The variables of a split, and a maker of names for new ones. */
interface Sides {
  readonly train: string;
  readonly test: string;
  readonly answers?: string;
  fresh(wish: string): string;
}

/** A statement that learns something from a table, and changes the table by it. */
export interface Learning {
  readonly line: Line;
  readonly target: string;
  readonly value: Expression;
  readonly data: Expression;
  /** Present if it changes only these columns, in place. */
  readonly columns?: readonly string[];
  /** The code of the answers, if it learns from them too. */
  readonly answers?: string;
  /** The variables that it reads besides its data, and the one among them that it fits. */
  readonly needs: readonly string[];
  readonly fitted?: string;
  /** The same step, learnt from one side of a split and applied to both. */
  lines(sides: Sides): string[];
}

const namesIn = (...nodes: readonly (Node | undefined)[]): string[] =>
  nodesIn(...nodes.flatMap(node => node ?? [])).flatMap(one => (one.kind === 'name' ? one.id : []));

/** The table in `table.median()` or `table.mode()[0]`. */
function summarised(node: Expression | undefined): Expression | undefined {
  const call = node?.kind === 'subscript' && numberIn(node.index) === 0 ? node.object : node;
  return /^(mean|median|mode)$/.test(calledName(call)) ? receiverOf(call) : undefined;
}

/** Knows `fit_transform`, and `fillna` with an average, of a whole table or of named columns. */
export function learningIn(subject: Subject, line: Line): Learning | undefined {
  const { statement, cell } = line;
  if (statement.kind !== 'assign' || statement.targets.length > 1) return undefined;
  const [{ value }, set] = [statement, statement.targets[0]!];
  const receiver = receiverOf(value);
  if (value.kind !== 'call' || !receiver) return undefined;
  const code = (node: Node): string => codeOf(cell.module, node);
  const isFill = calledName(value) === 'fillna';
  const given = isFill ? receiver : argumentOf(value, 0, 'X');
  const taken = selection(set);
  const table = taken?.table ?? set;
  const columns = taken && columnsIn(subject, { line, node: taken.index });
  if (!given || table.kind !== 'name') return undefined;
  const source = taken && selection(given);
  if (taken) {
    const read = source && columnsIn(subject, { line, node: source.index });
    const isPlain = [set, given].every(
      one => one.kind === 'subscript' && one.object.kind === 'name'
    );
    if (!isPlain || !columns || `${read}` !== `${columns}` || code(source!.table) !== table.id)
      return undefined;
  }
  /** The data or the target, with one side of the split in place of the table. */
  const of = (side: string, node: Expression): string =>
    taken ? side + code(node).slice(table.id.length) : side;
  const common = { line, target: table.id, value, data: taken ? table : given, columns };

  if (isFill) {
    const [fill] = value.args;
    const averaged = summarised(fill);
    if (!fill || !averaged || code(averaged) !== code(given)) return undefined;
    if (value.args.length + value.keywords.length > 1 || averaged.start !== fill.start)
      return undefined;
    return {
      ...common,
      needs: namesIn(taken?.index),
      lines({ train, test, fresh }) {
        const name = fresh('fill_value');
        return [
          `${name} = ${of(train, given)}${code(fill).slice(code(averaged).length)}`,
          ...[train, test].map(side => `${of(side, set)} = ${of(side, given)}.fillna(${name})`)
        ];
      }
    };
  }
  const answers = argumentOf(value, 1, 'y');
  const count = value.args.length + value.keywords.length;
  if (calledName(value) !== 'fit_transform' || count > (answers ? 2 : 1)) return undefined;
  // These can only be fitted: they have no way to transform other rows.
  const { classes = [] } = cell.facts.operations.find(({ node }) => node === value)?.subject ?? {};
  if (classes.some(name => /TSNE|MDS|SpectralEmbedding|Encoder$/.test(name))) return undefined;
  const fitted = receiver.kind === 'name' ? receiver.id : undefined;
  return {
    ...common,
    answers: answers && code(answers),
    needs: namesIn(receiver, taken?.index),
    fitted,
    lines({ train, test, answers: known, fresh }) {
      const name = fitted ?? fresh('preparation');
      return [
        ...(fitted ? [] : [`${name} = ${code(receiver)}`]),
        `${of(train, set)} = ${name}.fit_transform(${of(train, given)}${answers ? `, ${known}` : ''})`,
        `${of(test, set)} = ${name}.transform(${of(test, given)})`
      ];
    }
  };
}
