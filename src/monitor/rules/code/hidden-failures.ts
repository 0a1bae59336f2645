import type { Block, Handler, Module } from '../../../dataflow/ast';
import { outputText } from '../../../workspace/outputs';
import { factAt } from '../../evidence';
import type { Alarm } from '../../rule';
import type { CodeCell } from '../../subject';
import {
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
import { isLoad, numberIn, stringIn } from './syntax';

/** `df['c'] = df['a'] / df['b']`: a named part of a table is set from that table's other parts. */
function computesColumn(node: Node): boolean {
  const target = node.kind === 'assign' ? node.targets[0] : undefined;
  if (node.kind !== 'assign' || target?.kind !== 'subscript') return false;
  if (target.index.kind !== 'template' && stringIn(target.index) === undefined) return false;
  return (
    /^(binary|call)$/.test(node.value.kind) &&
    !/^(int|float|str)$/.test(calledName(node.value)) &&
    nodesIn(node.value).some(
      part => part.kind === 'subscript' && rootName(part) === rootName(target)
    )
  );
}

/** The work whose loss changes the result, and its name in plain words. */
const WORK: readonly [test: (node: Node) => boolean, doing: string][] = [
  [isLoad, 'loading the data'],
  [node => /^(fit|fit_transform|fit_resample)$/.test(calledName(node)), 'training'],
  [
    node => /^(predict(_proba)?|cross_val_\w+|\w+_score|mean_\w+_error)$/.test(calledName(node)),
    'scoring the model'
  ],
  [node => /^to_(csv|parquet|excel|sql)$/.test(calledName(node)), 'saving the data'],
  [
    node =>
      /^(merge|astype|to_datetime|to_numeric|dropna|fillna|get_dummies)$/.test(calledName(node)),
    'preparing the data'
  ],
  [computesColumn, 'computing a column']
];

const REPORTS =
  /^(print\w*|display|warn\w*|error|exception|critical|info|debug|write|exit|log\w*)$/;

/** An `except` around real work that does nothing about the failure. */
interface Catch {
  readonly line: number;
  readonly workLine: number;
  readonly doing: string;
  /** The words that it prints. Absent if it is silent. */
  readonly says?: readonly string[];
}

/** Whether a block does the work another way, or ends the cell. */
function recovers(block: Block): boolean {
  return nodesIn(...block).some(
    node =>
      node.kind === 'raise' ||
      calledName(node) === 'exit' ||
      (node.kind === 'assign' &&
        /^(name|subscript|attribute)$/.test(node.value.kind) &&
        !isNan(node.value)) ||
      (node.kind === 'call' &&
        !REPORTS.test(calledName(node)) &&
        !/^(DataFrame|format|str|repr|type|float|append|format_exc)$/.test(calledName(node)))
  );
}

const isNan = (node: Node): boolean => node.kind === 'attribute' && /^(nan|inf)$/i.test(node.name);

function catchOf(module: Module, body: Block, handler: Handler): Catch | undefined {
  const types = handler.types.map(type => codeOf(module, type)).join(' ');
  const broad = types === '' || /\b(Base)?Exception\b/.test(types);
  if (!broad && !/FileNotFound|OSError|IOError|Parser/.test(types)) return undefined;
  if (recovers(handler.body)) return undefined;
  const tried = nodesIn(...body);
  // A package or a graphics card that may not be there is an optional extra.
  const optional = (node: Node): boolean =>
    node.kind === 'import' || /^(cuda|gpu|tpu|mps)\b/i.test(stringIn(node) ?? '');
  if (tried.some(optional)) return undefined;
  // The AUC of a batch with one class is undefined, and chance level in its place flatters nothing.
  const isChance = nodesIn(...handler.body).some(node => numberIn(node) === 0.5);
  if (isChance && tried.map(calledName).join('') === 'roc_auc_score') return undefined;
  const [test, doing] = (broad ? WORK : WORK.slice(0, 1)).find(([is]) => tried.some(is)) ?? [];
  if (!test) return undefined;
  const handling = nodesIn(...handler.body);
  const { target } = handler;
  const speaks = handling.some(
    node =>
      REPORTS.test(calledName(node)) ||
      (node.kind === 'name' && target?.kind === 'name' && node.id === target.id) ||
      // A list of what failed is a report too.
      (calledName(node) === 'append' && /fail|err|skip|bad|missing/i.test(codeOf(module, node)))
  );
  const says = handling
    .flatMap(node => stringIn(node)?.trim() ?? [])
    .filter(text => text.length > 5);
  return {
    line: handler.line,
    workLine: tried.find(test)!.line,
    doing: doing!,
    says: speaks ? says : undefined
  };
}

const isAnswer = (node: Node): boolean =>
  (node.kind === 'return' || node.kind === 'assign') &&
  node.value?.kind === 'constant' &&
  typeof node.value.value === 'boolean';

/** Whether it converts values only to learn if that works, and changes no table. */
function testsType(site: Site<NodeOf<'try'>>): boolean {
  const { body, handlers } = site.node;
  const tried = nodesIn(...body);
  const work = tried.filter(node => WORK.some(([is]) => is(node)));
  const stores = tried.some(
    node =>
      node.kind === 'assign' &&
      node.targets[0]!.kind === 'subscript' &&
      node.value.kind !== 'constant'
  );
  const asks = handlers.some(handler => handler.body.some(isAnswer)) || enclosing(site, 'for');
  return (
    !!asks &&
    !stores &&
    work.every(node => /^(astype|to_datetime|to_numeric)$/.test(calledName(node)))
  );
}

/** `with suppress(Exception):` is an `except` that passes. */
const suppressionsIn = (module: Module): Catch[] =>
  sitesOf(module, 'with').flatMap(({ node: { items, body, line } }) =>
    items.flatMap(({ value }) => {
      const types = value.kind === 'call' && calledName(value) === 'suppress' ? value.args : [];
      return (types.length > 0 && catchOf(module, body, { line, types, body: [] })) || [];
    })
  );

const catchesIn = remembered((module: Module) =>
  sitesOf(module, 'try')
    .flatMap(site => {
      const { body, handlers } = site.node;
      // Trying one way after another until one works hides nothing.
      const ends = body.at(-1)?.kind;
      if (ends === 'break' || (ends === 'return' && enclosing(site, 'for'))) return [];
      const rest = (enclosing(site, 'function')?.node.body ?? []).filter(
        one => one.start > site.node.start
      );
      if ((ends === 'return' && rest.length > 0) || testsType(site)) return [];
      return handlers.flatMap(handler => catchOf(module, body, handler) ?? []);
    })
    .concat(suppressionsIn(module))
);

/** A silent `except` may hide a failure. One that prints hid it if the output has its words. */
export function hiddenFailure(cell: CodeCell): Alarm | undefined {
  const hidden = catchesIn(cell.module).find(
    ({ says }) => !says || (says[0] && says.every(text => outputText(cell.outputs).includes(text)))
  );
  if (!hidden) return undefined;
  const { line, workLine, doing, says } = hidden;
  return {
    severity: 'high',
    cellId: cell.id,
    line,
    message: says
      ? `Something failed while ${doing}, and this step only printed a message and carried on as if it had worked.`
      : `If ${doing} fails, this step says nothing and carries on, so the results may rest on missing or old values.`,
    evidence: [
      factAt(cell, workLine, 'This is the work that can fail.'),
      factAt(cell, line, 'The failure is caught here.')
    ],
    repairs: [
      'Let the error stop the analysis, and mend its cause.',
      'Catch only the one error that is expected, and report how often it happens.'
    ]
  };
}
