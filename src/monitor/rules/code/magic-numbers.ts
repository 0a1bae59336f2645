import type { Expression, Module } from '../../../dataflow/ast';
import { figures } from '../../../summary/numbers';
import { list, shorten } from '../../../summary/words';
import { factAt } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import {
  argumentOf,
  calledName,
  codeOf,
  enclosing,
  type Node,
  type NodeOf,
  nodesIn,
  remembered,
  rootName,
  type Site,
  sitesOf
} from '../walk';
import { chainOf, itemsIn, numberIn, selection, stringIn } from './syntax';
import { commentsAt, proseAround } from './wording';

interface Cutoff {
  readonly site: Site;
  readonly verb: 'filtered' | 'grouped' | 'capped';
  readonly numbers: readonly number[];
}

/** Signs, halves, whole shares and the usual levels of significance explain themselves. */
const OBVIOUS = new Set([0, 1, -1, 0.5, 100, 0.05, 0.01]);

const numbersIn = (nodes: readonly (Expression | undefined)[]): number[] =>
  nodes.flatMap(node => numberIn(node) ?? []);

/** What a condition, with those that it is joined to, goes into. */
function useOf({ node, parent }: Site): Node | undefined {
  const outer = parent?.node;
  if (outer?.kind === 'binary' || outer?.kind === 'unary' || outer?.kind === 'tuple')
    return useOf(parent!);
  return outer?.kind === 'subscript' && outer.index !== node ? undefined : outer;
}

const masksIn = remembered(
  (module: Module) =>
    new Set(
      sitesOf(module, 'name').flatMap(site =>
        useOf(site)?.kind === 'subscript' ? site.node.id : []
      )
    )
);

/** Whether a condition picks rows, at once or through a variable. */
function picksRows(module: Module, site: Site): boolean {
  const use = useOf(site);
  const mask = use?.kind === 'assign' ? use.targets[0] : undefined;
  return mask?.kind === 'name' ? masksIn(module).has(mask.id) : use?.kind === 'subscript';
}

/** A column as it stands. A count, a correlation or a z-score is compared by convention, and a year is a date. */
function isColumn(node: Expression): boolean {
  const chain = chainOf(node);
  const taken = node.kind === 'attribute' || stringIn(selection(node)?.index) !== undefined;
  return (
    taken &&
    !(node.kind === 'attribute' && node.name === 'year') &&
    !chain.some(link => link.kind === 'call')
  );
}

const assignmentsIn = remembered(
  (module: Module) =>
    new Map(sitesOf(module, 'assign').map(site => [rootName(site.node.targets[0]), site]))
);

function cutoffOfCall(module: Module, site: Site<NodeOf<'call'>>): Cutoff | undefined {
  const { node } = site;
  const given = [...node.args, ...node.keywords.map(({ value }) => value)];
  switch (calledName(node)) {
    case 'cut':
    case 'digitize': {
      const bins = argumentOf(node, 1, 'bins');
      const assigned = bins?.kind === 'name' ? assignmentsIn(module).get(bins.id) : undefined;
      const edges = assigned?.node.value ?? bins;
      if (edges?.kind !== 'list' && edges?.kind !== 'tuple') return undefined;
      const numbers = numbersIn(itemsIn(edges));
      const steps = new Set(numbers.slice(1).map((edge, at) => edge - numbers[at]!));
      // Even steps single out no value.
      if (numbers.length > 3 && steps.size === 1) return undefined;
      return { site: assigned ?? site, verb: 'grouped', numbers };
    }
    case 'clip':
      // Predictions are clipped to the target's own scale, which changes no data.
      return nodesIn(node).some(inner => stringIn(inner) !== undefined) &&
        !nodesIn(node).some(inner => calledName(inner) === 'predict')
        ? { site, verb: 'capped', numbers: numbersIn(given) }
        : undefined;
    case 'between':
      return picksRows(module, site)
        ? { site, verb: 'filtered', numbers: numbersIn(given) }
        : undefined;
    case 'query': {
      const text = stringIn(node.args[0]) ?? '';
      const limits = [...text.matchAll(/[<>]=? *(-?[\d.]+)|(?<![\w.])(-?[\d.]+) *[<>]/g)];
      return { site, verb: 'filtered', numbers: limits.map(([, a, b]) => Number(a ?? b)) };
    }
    default:
      return undefined;
  }
}

const DRAWS = /^(\w*plots?|scatter|hist|bar|heatmap|Scatter|Bar)$/;

const drawsPlot = remembered((module: Module) =>
  sitesOf(module, 'call').some(({ node }) => DRAWS.test(calledName(node)))
);

/** A selection that is only looked at, counted or drawn changes no data. */
function changesData(module: Module, site: Site): boolean {
  for (let outer: Site | undefined = site; outer; outer = outer.parent) {
    const { node } = outer;
    if (node.kind === 'return') return true;
    if (node.kind === 'assign') {
      const target = node.targets[0]!;
      const aside = target.kind === 'name' && target.id !== rootName(node.value);
      return !aside || !drawsPlot(module);
    }
    if (node.kind === 'attribute' && /^(shape|size|sum|count|mean|median)$/.test(node.name)) break;
    if (node.kind !== 'call') continue;
    if (argumentOf(node, undefined, 'inplace')) return true;
    if (calledName(node) === 'len' || DRAWS.test(calledName(node))) break;
  }
  return false;
}

const cutoffsIn = remembered((module: Module): Cutoff[] =>
  [
    ...sitesOf(module, 'compare').flatMap((site): Cutoff[] => {
      const { operators, operands } = site.node;
      if (!/^[<>]/.test(operators[0] ?? '') || !operands.some(isColumn)) return [];
      const numbers = numbersIn(operands);
      if (calledName(site.parent?.node) === 'where') return [{ site, verb: 'grouped', numbers }];
      if (!picksRows(module, site)) return [];
      const store = enclosing(site, 'assign')?.node;
      const verb = store && site.node.end <= store.value.start ? 'grouped' : 'filtered';
      return [{ site, verb, numbers }];
    }),
    ...sitesOf(module, 'call').flatMap(site => cutoffOfCall(module, site) ?? [])
  ]
    .map(cutoff => ({ ...cutoff, numbers: cutoff.numbers.filter(number => !OBVIOUS.has(number)) }))
    .filter(({ site, numbers }) => numbers.length > 0 && changesData(module, site))
    .sort((a, b) => a.site.node.start - b.site.node.start)
);

const REASON = /\b(because|since|so that|due to|according|impossible|invalid|legal|policy|rule)/i;

export const magicNumbers: Rule = {
  id: 'magic-numbers',
  title: 'An unexplained cutoff',
  severities: ['note'],
  sources: ['code', 'model'],
  why: 'A cutoff decides which rows count and how they are grouped. With no reason given, nobody can tell whether it is a business rule or a guess, or whether another value would change the result.',
  firesWhen:
    'A number written into the code filters, bins or clips a column, and the result is kept.',
  quietWhen:
    'The number has a name, comes from the data or is as plain as 0 or 1, or a comment or the text beside the cell explains it.',
  examples: {
    fires: { notebook: `orders = orders[orders['amount'] < 4750]` },
    quiet: {
      notebook: `# Larger orders are wholesale, which has its own report.
orders = orders[orders['amount'] < 4750]`
    }
  },
  check(subject) {
    const alarms: Alarm[] = [];
    const seen = new Set<number>();
    for (const cell of subject.code) {
      const unexplained = cutoffsIn(cell.module).filter(({ site, numbers }) => {
        const statement = enclosing(site, 'assign', 'expression', 'return')?.node ?? site.node;
        const code = codeOf(cell.module, statement);
        const comments = commentsAt(
          cell,
          statement.line,
          statement.line + code.split('\n').length - 1
        );
        const words = `${comments}\n${proseAround(subject, cell)}`;
        // A result called `over_65` says what its cutoff is for.
        const named = `${words} ${/^[\w['"]+/.exec(code)?.[0].replace(/\D/g, ' ')}`;
        const mentioned = figures(named).map(({ value }) => value);
        const fresh = numbers.some(number => !seen.has(number));
        numbers.forEach(number => seen.add(number));
        return (
          fresh &&
          comments.trim().split(/\s+/).length < 6 &&
          !REASON.test(words) &&
          !numbers.some(number => mentioned.includes(Math.abs(number)))
        );
      });
      const [first] = unexplained;
      if (!first) continue;
      const alike = unexplained.filter(({ verb }) => verb === first.verb);
      const numbers = new Set(alike.flatMap(cutoff => cutoff.numbers.map(String)));
      alarms.push({
        severity: 'note',
        cellId: cell.id,
        line: first.site.node.line,
        message: `The data is ${first.verb} at ${list([...numbers])} with no reason given, and another cutoff could change the result.`,
        evidence: unexplained
          .slice(0, 5)
          .map(({ site: { node } }) =>
            factAt(cell, node.line, `The cutoff is in ${shorten(codeOf(cell.module, node), 80)}`)
          ),
        repairs: [
          'Say where the number comes from.',
          'Work the cutoff out from the data.',
          'Check that the result holds with other cutoffs.'
        ]
      });
    }
    return alarms;
  }
};
