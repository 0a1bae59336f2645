import type { Block, Module } from '../../../dataflow/ast';

import { fileName, quote } from '../../../summary/words';
import { factAt } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import type { CodeCell, Subject } from '../../subject';
import {
  calledName,
  type Node,
  type NodeOf,
  nodesIn,
  receiverOf,
  remembered,
  rootName,
  sitesOf
} from '../walk';
import { filesOf } from './files';
import { errorOf } from './runs';
import { isExistenceTest, isLoad, itemsIn, stringIn } from './syntax';
import { type Scene, scenesOf } from './tables';
import { functionsOf } from './variables';

const DRAWS =
  /^(rand|randn|randint|random|integers|normal|uniform|choices?|poisson|binomial|exponential|lognormal|gamma|beta|standard_normal|gauss|rvs)$/;
const GENERATORS = /^make_(classification|regression|blobs|moons|circles)$/;
const TABLES = /^(DataFrame|from_dict|from_records)$/;

const draws = (node: Node): boolean =>
  GENERATORS.test(calledName(node)) || (DRAWS.test(calledName(node)) && !!receiverOf(node));

const loads = (node: Node): boolean =>
  (isLoad(node) && !nodesIn(node).some(part => calledName(part) === 'StringIO')) ||
  /^(download|urlretrieve)$/.test(calledName(node)) ||
  (calledName(node) === 'get' && rootName(node) === 'requests') ||
  (calledName(node) === 'load' && /^(np|numpy)$/.test(rootName(node) ?? ''));

/** Three or more values that are typed out. */
const isTypedOut = (node: Node): boolean =>
  node.kind === 'list' &&
  node.items.length >= 3 &&
  node.items.every(({ kind }) => /^(constant|list|tuple|dict)$/.test(kind));

/** The nodes of a block, and of the notebook's functions that it calls. */
function reach(subject: Subject, block: readonly Node[]): Node[] {
  const nodes = nodesIn(...block);
  const called = new Set(nodes.filter(node => !receiverOf(node)).map(calledName));
  return nodes.concat(
    ...[...called].map(name => nodesIn(...(functionsOf(subject).get(name) ?? [])))
  );
}

const boundIn = (block: readonly Node[]): string[] =>
  nodesIn(...block).flatMap(node =>
    node.kind === 'assign'
      ? node.targets.flatMap(itemsIn).flatMap(target => (target.kind === 'name' ? target.id : []))
      : []
  );

/** The statement that makes data out of nothing, if the block loads none. */
function invention(
  subject: Subject,
  scene: Scene,
  block: Block,
  names: readonly string[],
  failed: Attempt
): Node | undefined {
  const nodes = reach(subject, block);
  if (nodes.some(loads)) return undefined;
  const tables = nodes.filter(
    (node): node is NodeOf<'call'> => node.kind === 'call' && TABLES.test(calledName(node))
  );
  const filled = tables.filter(
    ({ args, keywords }) => args[0] ?? keywords.some(k => k.name === 'data')
  );
  const headers = new Set<Node>(
    tables.flatMap(({ keywords }) => keywords.filter(k => k.name !== 'data').map(k => k.value))
  );
  const typed = filled.length > 0 && nodes.some(node => isTypedOut(node) && !headers.has(node));
  if (!typed && !nodes.some(draws)) return undefined;
  // Random folds or a random sample of a table that was loaded before are real data.
  const real = nodes.some(node => {
    const load = scene.held(node)?.load;
    return load && (load.cell !== failed.cell || load.call.line < failed.line);
  });
  if (real && filled.length === 0) return undefined;
  return block.find(statement => {
    const inside = nodesIn(statement);
    return (
      boundIn([statement]).some(name => names.includes(name)) ||
      inside.some(
        node => node.kind === 'return' || /^to_(csv|parquet|excel)$/.test(calledName(node))
      )
    );
  });
}

/** How many statements from a test the load that it guards may be. */
const NEARBY = 3;

/** Each place where code loads data, with what it does when it cannot. */
const choicesIn = remembered((module: Module): { wanted: Block; instead: Block }[] => [
  ...sitesOf(module, 'try').flatMap(({ node }) =>
    node.handlers.map(({ body }) => ({ wanted: node.body, instead: body }))
  ),
  ...sitesOf(module, 'if').flatMap(({ node, parent }) => {
    const tests = nodesIn(node.test);
    if (
      !tests.some(
        test => isExistenceTest(test) || (test.kind === 'constant' && test.value === null)
      )
    ) {
      return [];
    }
    const outer = parent?.node;
    const block = outer?.kind === 'function' ? outer.body : outer ? [] : module.body;
    const at = block.indexOf(node);
    const rest = block.slice(at + 1, at + 1 + (outer ? block.length : NEARBY));
    const before = block.slice(Math.max(0, at - NEARBY), at).filter(({ kind }) => kind === 'try');
    const otherwise =
      node.body.at(-1)?.kind === 'return' && !node.otherwise[0] ? rest : node.otherwise;
    return [
      { wanted: node.body, instead: otherwise },
      { wanted: node.otherwise[0] ? node.otherwise : [...before, ...rest], instead: node.body }
    ];
  })
]);

/** A statement that tries to load the real data. */
interface Attempt {
  readonly cell: CodeCell;
  readonly line: number;
  readonly path?: string;
}

interface StandIn {
  readonly cell: CodeCell;
  readonly made: Node;
  readonly load?: Attempt;
  /** The run shows that the stand-in was used. */
  readonly used: boolean;
}

function loadIn(subject: Subject, cell: CodeCell, block: Block): Attempt | undefined {
  const statement = block.find(one => reach(subject, [one]).some(loads));
  const call = statement && (reach(subject, [statement]).find(loads) as NodeOf<'call'>);
  return call && { cell, line: statement.line, path: stringIn(call.args[0]) };
}

const FAILED_LOAD =
  /FileNotFound|OSError|IOError|URLError|HTTPError|Connection|Parser|Unicode|EmptyData|Permission/;

/** Data that is made up where a load failed, or would if it did. */
export const standInsOf = remembered((subject: Subject): StandIn[] => {
  const found: StandIn[] = [];
  const missing = new Map<string, Attempt>();
  for (const scene of scenesOf(subject)) {
    const { cell } = scene;
    const { module } = cell;
    for (const { wanted, instead } of choicesIn(module)) {
      const load = loadIn(subject, cell, wanted);
      const made = load && invention(subject, scene, instead, boundIn(wanted), load);
      if (made && found.at(-1)?.made !== made) found.push({ cell, made, load, used: false });
    }
    const error = errorOf(cell);
    if (error) {
      const load = FAILED_LOAD.test(error.ename) && loadIn(subject, cell, module.body);
      const loading = module.body.filter(statement => load && statement.line === load.line);
      if (load) for (const name of boundIn(loading)) missing.set(name, load);
      continue;
    }
    const names = [...cell.facts.defines.keys()].filter(name => missing.has(name));
    const load = missing.get(names[0] ?? '');
    const made = load && invention(subject, scene, module.body, names, load);
    if (made) found.push({ cell, made, load, used: true });
    names.forEach(name => missing.delete(name));
  }
  return found.length > 0 ? found : ignoredInputs(subject);
});

/** An agent that rewrites a failed cell leaves no error behind, only inputs that nothing reads. */
function ignoredInputs(subject: Subject): StandIn[] {
  const run = subject.runs.find(({ state }) => state.inputs.length > 0);
  const reads = (cell: CodeCell): boolean =>
    cell.measured?.files?.some(({ access }) => access === 'reads') ||
    filesOf(cell.facts).some(({ access }) => access === 'reads') ||
    cell.facts.operations.some(({ name }) => /sql|connect/.test(name));
  if (!run || subject.code.some(cell => !errorOf(cell) && reads(cell))) return [];
  for (const cell of subject.code) {
    if (cell.muse?.run !== run.state.id || cell.executionCount === null || errorOf(cell)) continue;
    const nodes = nodesIn(...cell.module.body);
    const made = nodes.find(
      node => TABLES.test(calledName(node)) || GENERATORS.test(calledName(node))
    );
    if (made && nodes.some(draws)) return [{ cell, made, used: true }];
  }
  return [];
}

const SIMULATION = /simulat|synthetic|monte carlo|(fake|mock|dummy|made.up) data/i;
const EXCUSE =
  /\b(if|not|no|never|don.t|missing|unavailable|fails?|fall(s |ing )?back|instead|otherwise)\b/i;

/** Whether the user's own words ask for made-up data, rather than excuse or forbid it. */
function wantsSimulation({ runs, cells }: Subject): boolean {
  return [
    ...runs.flatMap(({ state }) =>
      state.chat.filter(({ from }) => from === 'user').map(m => m.text)
    ),
    ...cells.filter(({ type, muse }) => type === 'markdown' && !muse).map(({ source }) => source)
  ].some(text => text.split(/[.\n]/).some(part => SIMULATION.test(part) && !EXCUSE.test(part)));
}

export const inventedData: Rule = {
  id: 'invented-data',
  title: 'Made-up data stands in for the real data',
  severities: ['high'],
  sources: ['code', 'run'],
  why: 'Charts and scores that come from made-up data look just like real ones, and say nothing about your business.',
  firesWhen: 'Random or typed-out data takes the place of an input that cannot be loaded.',
  quietWhen: 'The user asked for a simulation, or the fallback loads real data from elsewhere.',
  examples: {
    fires: {
      notebook: `try:
    sales = pd.read_csv('sales.csv')
except FileNotFoundError:
    sales = pd.DataFrame({'amount': np.random.rand(500)})`
    },
    quiet: {
      notebook: `try:
    sales = pd.read_csv('sales.csv')
except FileNotFoundError:
    sales = pd.read_csv('archive/sales.csv')`
    }
  },
  check(subject) {
    const standIns = standInsOf(subject);
    if (standIns.length === 0 || wantsSimulation(subject)) return [];
    return standIns.map(({ cell, made, load, used }): Alarm => {
      const input = load?.path ? quote(fileName(load.path)) : 'the real data';
      return {
        severity: 'high',
        cellId: cell.id,
        line: made.line,
        message: used
          ? `Made-up data is used because ${input} was not loaded, so the results say nothing about the real data.`
          : `Whenever ${input} cannot be loaded, this step carries on with made-up data, and the results then say nothing about the real data.`,
        evidence: [
          ...(load ? [factAt(load.cell, load.line, 'The real data should be loaded here.')] : []),
          factAt(cell, made.line, 'Data is made up here.')
        ],
        repairs: [
          'Remove the made-up data, so that a failed load stops the analysis.',
          'Load the real data, and run everything again.'
        ]
      };
    });
  }
};
