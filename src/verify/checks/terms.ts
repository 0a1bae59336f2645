import type { Expression } from '../../dataflow/ast';
import { calledName, nodesIn } from '../../monitor/rules/walk';
import { part, type Term, type Version } from './story';

/** Python that gives a term's value again, while these versions of its variables last. */
export interface Written {
  readonly code: string;
  readonly rests: readonly Version[];
}

/** Calls that only read. Code that makes any other is not run again without the user's word. */
const READS = new Set(
  `abs agg aggregate all any array asarray astype between ceil clip compute copy corr count crosstab
  DataFrame decision_function describe drop drop_duplicates dropna duplicated eq exp expm1 fillna
  flatten float groupby head int isin isna isnull item len list log log1p max maximum mean median min
  minimum mul ne nlargest notna notnull nsmallest nunique pivot_table predict predict_proba quantile
  query ravel rename reset_index reshape round select_dtypes Series size sort_index sort_values sqrt
  std sum to_frame to_numpy transform unique unstack value_counts var where`.split(/\s+/)
);

export const versionOf = ({ node, names }: Term): Version | undefined =>
  node.kind === 'name' ? names.get(node.id) : undefined;

/** What a name stands for, through any number of plain assignments. */
export function resolved(term: Term): Term {
  const value = versionOf(term)?.value;
  return value ? resolved(value) : term;
}

/** As above, but only as far as a variable of the notebook. */
export function outsideFunctions(term: Term): Term {
  const version = versionOf(term);
  return version?.local && version.value ? outsideFunctions(version.value) : term;
}

const LONGEST = 2000;

/**
 * A term as code, with the variables that `isStored` picks replaced by what they were set to.
 * Undefined if it does more than read, or a variable that has to be replaced cannot be.
 */
export function write(
  term: Term,
  isStored: (version: Version) => boolean = () => false,
  nameOf: (version: Version) => string = ({ name }) => name
): Written | undefined {
  const rests: Version[] = [];
  let [code, at] = ['', term.node.start];
  for (const node of nodesIn(term.node).sort((a, b) => a.start - b.start)) {
    if (/^(lambda|comprehension|walrus|yield|opaque)$/.test(node.kind)) return undefined;
    if (node.kind === 'call' && !READS.has(calledName(node))) return undefined;
    if (node.kind !== 'name') continue;
    const version = term.names.get(node.id)!;
    let text = nameOf(version);
    if (version.function) return undefined;
    if (version.local || isStored(version)) {
      const inner = version.value && write(version.value, isStored, nameOf);
      if (!inner || inner.code.length > LONGEST) return undefined;
      const isAtom = /^(name|call|attribute|subscript|constant)$/.test(version.value!.node.kind);
      text = isAtom || node === term.node ? inner.code : `(${inner.code})`;
      rests.push(...inner.rests);
    } else rests.push(version);
    code += term.source.slice(at, node.start) + text;
    at = node.end;
  }
  code += term.source.slice(at, term.node.end);
  return { code: code.includes('\n') ? `(${code})` : code, rests };
}

export const isCurrent = ({ rests }: Written): boolean =>
  rests.every(({ until }) => until === undefined);

export const isPrediction = (node: Expression): boolean =>
  /^(predict|predict_proba|decision_function)$/.test(calledName(node));

const CARRIES =
  /^(abs|array|asarray|astype|clip|copy|exp|expm1|flatten|list|log1p|maximum|ravel|round|Series|to_numpy|tolist|where)$/;

/** The terms whose values, row by row, go into this one. */
export function ingredients(term: Term, seen = new Set<Version>()): Term[] {
  const { node } = term;
  const inside = (nodes: readonly (Expression | undefined)[]): Term[] =>
    nodes.flatMap(one => (one ? ingredients(part(term, one), seen) : []));
  const parts = (): Term[] => {
    switch (node.kind) {
      case 'name': {
        const found: Term[] = [];
        for (let one = versionOf(term); one && !seen.has(one); one = one.before) {
          seen.add(one);
          for (const given of [one.value, one.stored])
            if (given) found.push(...ingredients(given, seen));
        }
        return found;
      }
      case 'binary':
        return inside([node.left, node.right]);
      case 'unary':
        return inside([node.operand]);
      case 'compare':
        return inside(node.operands);
      case 'attribute':
        return node.name === 'values' ? inside([node.object]) : [];
      case 'subscript':
        // A table's other columns have no part in this one.
        return /^(slice|tuple)$/.test(node.index.kind) ? inside([node.object]) : [];
      case 'call':
        if (!CARRIES.test(calledName(node))) return [];
        return inside([
          node.callee.kind === 'attribute' ? node.callee.object : undefined,
          ...node.args
        ]);
      default:
        return [];
    }
  };
  return [term, ...parts()];
}
