import type { Expression, Module } from '../../../dataflow/ast';
import { quote } from '../../../summary/words';
import { factAt } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import { actAt } from '../data/statements';
import { allSites, calledName, receiverOf, remembered, type Site } from '../walk';
import { type Coding, codingOf, columnsOf } from './codes';
import { type Scene, scenesOf } from './tables';

/** Two codes are a yes or a no, and arithmetic on that is an ordinary interaction. */
const YES_OR_NO = /^(is|has|was)[_A-Z ]|(^|[_ ])(sex|gender|flag|smoker|married)([_ ]|$)/i;
const RANKS =
  /\b(low|medium|mid|high|small|large|poor|fair|good|excellent|bad|never|often|always|agree|mild|severe|first|second|junior|senior|bachelor|master|primary|secondary|po|fa|ta|gd|ex|xl|bronze|silver|gold|basic|standard|premium|daily|week|month|quarter|year|annual)|\b(one|two|three|four|five)\b|\d/i;

/** Whether the kernel saw the statement that makes the codes number just two labels. */
function isTwoValued({ cell, line, source }: Coding): boolean {
  const frame = cell.measured?.frames?.find(
    one => one.coded && one.line === actAt(cell, line)?.line
  );
  const coded = frame?.coded ?? [];
  // The column with the most labels comes first.
  const own = coded.find(({ column }) => column === source) ?? coded[0];
  return own !== undefined && own.levels <= 2;
}

function isNominal(coding: Coding): boolean {
  const { source = '', labels } = coding;
  if (!labels) return !YES_OR_NO.test(source) && !isTwoValued(coding);
  return labels.length > 2 && labels.filter(label => RANKS.test(label)).length < 2;
}

/** Whether it has a value for each row. `code * 10 + other` only numbers the pairs. */
function isColumn(scene: Scene, node: Expression): boolean {
  const inner = calledName(node) === 'astype' ? receiverOf(node)! : node;
  return columnsOf(scene, inner) !== undefined || codingOf(scene, inner) !== undefined;
}

const VERBS = new Map(
  Object.entries({
    '*': 'multiplied',
    mul: 'multiplied',
    multiply: 'multiplied',
    '+': 'added',
    add: 'added'
  })
);

const verbAt = ({ node }: Site): string | undefined =>
  VERBS.get(node.kind === 'binary' ? node.operator : calledName(node));

/** The sums and products in a cell, each with its operands. */
const arithmeticIn = remembered((module: Module) =>
  allSites(module)
    .filter(verbAt)
    .map(site => {
      const { node } = site;
      const verb = verbAt(site)!;
      const operands =
        node.kind === 'binary'
          ? [node.left, node.right]
          : node.kind === 'call'
            ? [receiverOf(node) ?? node, ...node.args].slice(-2)
            : [];
      return { verb, line: node.line, operands };
    })
);

export const categoricalInteraction: Rule = {
  id: 'categorical-interaction',
  title: 'Arithmetic on category codes',
  severities: ['medium'],
  sources: ['code', 'run'],
  why: 'A category’s code is only a label: region 4 is not twice region 2. Sums and products of codes give unrelated groups the same value, and would change if the categories were numbered in another order.',
  firesWhen: 'A column of category codes is multiplied by, or added to, another column.',
  quietWhen:
    'The codes are a yes or no, or ranks in a stated order, or they are only combined into a key for each pair.',
  examples: {
    fires: {
      notebook: `df['region_code'] = df['region'].astype('category').cat.codes
df['plan_code'] = df['plan'].astype('category').cat.codes
df['region_plan'] = df['region_code'] * df['plan_code']`
    },
    quiet: { notebook: `df['region_plan'] = df['region'] + '/' + df['plan']` }
  },
  check(subject) {
    const alarms: Alarm[] = [];
    const reported = new Set<string>();
    const keyOf = ({ cell, line, source }: Coding): string => `${cell.id}:${line}:${source}`;
    for (const scene of scenesOf(subject)) {
      const { cell } = scene;
      for (const { verb, line, operands } of arithmeticIn(cell.module)) {
        const codings = operands.flatMap(node => codingOf(scene, node) ?? []).filter(isNominal);
        const [first] = codings;
        if (!first || !operands.every(node => isColumn(scene, node))) continue;
        const known =
          alarms.at(-1)?.cellId === cell.id || codings.some(c => reported.has(keyOf(c)));
        codings.forEach(coding => reported.add(keyOf(coding)));
        if (known) continue;
        const named = ({ source }: Coding): string => (source ? quote(source) : 'a category');
        alarms.push({
          severity: 'medium',
          cellId: cell.id,
          line,
          message: `The code numbers that stand for ${named(first)} are ${verb} as if they were amounts, so the result depends on how the categories happen to be numbered.`,
          evidence: [
            ...codings.map(one =>
              factAt(one.cell, one.line, `Numbers replace ${named(one)} here.`)
            ),
            factAt(cell, line, `They are ${verb} here.`)
          ],
          repairs: [
            'Join the labels into one new category, and give each of its values a yes-or-no column.',
            'Leave the combination out, and let a tree-based model find it.'
          ]
        });
      }
    }
    return alarms;
  }
};
