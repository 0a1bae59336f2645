import { argument, type Operation } from '../../../dataflow/operations';
import { textOf } from '../../../dataflow/values';
import { fileName, quote } from '../../../summary/words';
import { factAt } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import type { CodeCell, Subject } from '../../subject';
import { calledName, enclosing, type Node, nodesIn, remembered, type Site, sitesOf } from '../walk';
import { filesOf } from './files';
import { errorOf } from './runs';
import { isExistenceTest } from './syntax';
import { holds, touchesOf } from './variables';

interface Access {
  readonly cell: CodeCell;
  readonly line: number;
  readonly access: 'reads' | 'writes';
  /** The same for the same file. */
  readonly key: string;
  readonly path?: string;
  readonly operation?: Operation;
}

/** Models, pictures, logs and settings are read and saved again as a matter of course. */
const NOT_DATA = /\.(pth?|ckpt|keras|joblib|onnx|log|ya?ml|toml|ini|cfg|md|py|ipynb|lock)$/i;
const MODEL_CALL = /load_model|save_model|save_weights|^(joblib|torch)\./;

/** The same for two spellings of one path. */
export function normal(path: string): string {
  const parts: string[] = [];
  for (const part of path.split(/[\\/]+/)) {
    if (part === '..' && parts.length > 0 && parts.at(-1) !== '..') parts.pop();
    else if (part !== '.') parts.push(part);
  }
  return parts.join('/');
}

/** How often the notebook gives each name a value. */
const bindings = remembered(({ code }: Subject) => {
  const counts = new Map<string, number>();
  for (const { module } of code) {
    const parameters = sitesOf(module, 'function').flatMap(({ node }) => node.parameters);
    const bound = touchesOf(module).filter(({ kind }) => kind === 'binds');
    for (const { name } of [...parameters, ...bound]) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return counts;
});

/** A path that only a run can tell is the same wherever it is spelt with the same fixed names. */
function spelling(subject: Subject, { node, code, name }: Operation): string | undefined {
  const path = node?.kind === 'call' && /^(read_|to_|open$)/.test(name) ? node.args[0] : undefined;
  if (!path) return undefined;
  const names = nodesIn(path).flatMap(part => (part.kind === 'name' ? part.id : []));
  const fixed = names.length > 0 && names.every(id => bindings(subject).get(id) === 1);
  return fixed ? `\0${code.slice(path.start - node!.start, path.end - node!.start)}` : undefined;
}

function accessesOf(subject: Subject, cell: CodeCell): Access[] {
  const written = filesOf(cell.facts).flatMap(({ access, path, operation }): Access[] => {
    const key = path ? normal(path) : spelling(subject, operation);
    return key ? [{ cell, line: operation.line, access, key, path, operation }] : [];
  });
  const measured = (cell.measured?.files ?? []).map(({ line, access, path }): Access => {
    const { operation } = written.find(one => one.line === line && one.access === access) ?? {};
    return { cell, line, access, key: normal(path), path, operation };
  });
  const known = measured.filter(one => !written.some(({ key }) => key === one.key));
  const unknown = written.filter(one => one.path || !measured.some(m => m.line === one.line));
  return [...unknown, ...known].sort((a, b) => (known.length > 0 ? a.line - b.line : 0));
}

const callSites = remembered(
  ({ code }: Subject) =>
    new Map<Node | undefined, Site>(
      code.flatMap(({ module }) => sitesOf(module, 'call').map(site => [site.node, site] as const))
    )
);

/** Whether the code has another way to get the data, which it takes when it does not read the file. */
function isCache(subject: Subject, read: Access, write: Access): boolean {
  const [reading, writing] = [read, write].map(({ operation }) =>
    callSites(subject).get(operation?.node)
  );
  const makes = (nodes: readonly Node[]): boolean =>
    nodesIn(...nodes).some(({ kind }) => kind === 'assign' || kind === 'return');
  const guard = reading && enclosing(reading, 'if', 'try', 'conditional')?.node;
  if (guard?.kind === 'try') return guard.handlers.some(({ body }) => makes(body));
  if (guard?.kind === 'conditional') return true;
  if (guard) {
    const inBody = guard.body.some(statement => holds(statement, reading.node));
    const [taken, other] = inBody ? [guard.body, guard.otherwise] : [guard.otherwise, guard.body];
    if (taken.at(-1)?.kind === 'return') return true;
    const optional = nodesIn(guard.test).some(isExistenceTest) && makes(other);
    if (optional || nodesIn(...other).includes(writing?.node as Node)) return true;
  }
  const test = writing && enclosing(writing, 'if')?.node.test;
  return test?.kind === 'unary' && isExistenceTest(test.operand);
}

function alarm(write: Access, read: Access | undefined): Alarm {
  const { cell, line, path, operation } = write;
  const file = path ? quote(fileName(path)) : 'a file';
  const mode =
    operation && textOf(argument(operation, operation.name === 'open' ? 1 : undefined, 'mode'));
  return {
    severity: 'high',
    cellId: cell.id,
    line,
    message: mode?.startsWith('a')
      ? `This step adds to ${file}, which is the analysis’s own input, so each run starts from different data.`
      : `This step saves over ${file}, which is the analysis’s own input, so the original data is lost.`,
    evidence: [
      ...(read ? [factAt(read.cell, read.line, 'The file is read as input here.')] : []),
      factAt(cell, line, 'It is written here.')
    ],
    repairs: [
      'Save the result under a new name.',
      'If the step has already run, restore the file from its source.'
    ],
    fault: { kind: 'overwritten-input', path }
  };
}

export const overwritingRawData: Rule = {
  id: 'overwriting-raw-data',
  title: 'The original data is overwritten',
  severities: ['high'],
  sources: ['code', 'run'],
  why: 'Once the input file is replaced, no mistake in the cleaning can be undone, and running the analysis again starts from different data.',
  firesWhen: 'A data file that was read as input is written.',
  quietWhen:
    'The notebook made or downloaded the file itself, or the file is a cache that is read if it is there and made if it is not.',
  examples: {
    fires: {
      notebook: `orders = pd.read_csv('orders.csv')
orders.dropna().to_csv('orders.csv')`
    },
    quiet: {
      notebook: `orders = pd.read_csv('orders.csv')
orders.dropna().to_csv('orders_clean.csv')`
    }
  },
  check(subject) {
    const alarms: Alarm[] = [];
    const inputs = new Map<string, Access | undefined>(
      subject.runs.flatMap(({ state }) => state.inputs.map(path => [normal(path), undefined]))
    );
    const own = new Set<string>();
    const fetched = new Set<string>();
    for (const cell of subject.code) {
      let move = Infinity;
      for (const { kind, name, code, line } of cell.facts.operations) {
        if (name === 'chdir' || (kind === 'magic' && name === 'cd')) move = line;
        if (kind !== 'magic' || !/^(wget|curl|cp|gdown|writefile)$/.test(name)) continue;
        for (const word of code.split(/[\s"']+/)) fetched.add(fileName(word));
      }
      for (const one of accessesOf(subject, cell)) {
        const { key, operation } = one;
        if (one.line > move) {
          inputs.clear();
          move = Infinity;
        }
        const call = operation?.imported ?? calledName(operation?.node);
        if (own.has(key) || NOT_DATA.test(key) || MODEL_CALL.test(call)) continue;
        if (one.access === 'reads') {
          if (!inputs.get(key) && !fetched.has(fileName(key))) inputs.set(key, one);
          continue;
        }
        // A write that was refused lost nothing, and the error has its own warning.
        if (errorOf(cell)?.ename === 'PermissionError') continue;
        own.add(key);
        const read = inputs.get(key);
        if (inputs.has(key) && !(read && isCache(subject, read, one)))
          alarms.push(alarm(one, read));
      }
      // In another folder, the same name is another file.
      if (move < Infinity) inputs.clear();
    }
    return alarms;
  }
};
