import type { Expression, Module } from '../../../dataflow/ast';

import { quote } from '../../../summary/words';
import { factAt } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import type { CodeCell, Subject } from '../../subject';
import {
  argumentOf,
  enclosing,
  calledName,
  codeOf,
  nodesIn,
  receiverOf,
  remembered,
  sitesOf
} from '../walk';
import { filesOf } from './files';
import { chainOf, isLoad } from './syntax';
import { reduces } from './tables';
import { isRead, type Step, stepsOf } from './variables';

/** Methods of a table that give a changed copy, and leave the table as it was. */
const COPYING =
  /^(dropna|drop_duplicates|fillna|ffill|bfill|interpolate|drop|rename|replace|astype|sort_values|sort_index|reset_index|set_index|assign|merge|clip|to_datetime|to_numeric|get_dummies)$/;
/** Doing one of these to its own result changes nothing more. */
const SETTLED = /^(dropna|drop_duplicates|fillna|astype|sort_values|to_datetime|to_numeric)$/;
const COSTLY = /^(merge|concat|get_dummies|fit_transform|pivot_table)$/;

const inPlace = (node: Expression): boolean =>
  node.kind === 'call' && argumentOf(node, undefined, 'inplace') !== undefined;

function note(cell: CodeCell, line: number, message: string, repair: string): Alarm {
  const evidence = [factAt(cell, line, 'This line adds nothing.')];
  return { severity: 'note', cellId: cell.id, line, message, evidence, repairs: [repair] };
}

/** Lines whose result is neither kept nor shown. A cell's last expression is shown. */
function discarded(cell: CodeCell): Alarm[] {
  const { module, facts } = cell;
  const onTable = (line: number, name: string): boolean =>
    facts.operations.some(
      op =>
        op.line === line &&
        op.name === name &&
        (op.subject?.table || op.imported?.startsWith('pandas.'))
    );
  const last = module.body.at(-1);
  const unkept = sitesOf(module, 'expression').find(site => {
    const { value, line } = site.node;
    // A summary that is not shown was never meant to change the data, and a `try` may be a test.
    return (
      site.node !== last &&
      COPYING.test(calledName(value)) &&
      !inPlace(value) &&
      !chainOf(value).some(reduces) &&
      !enclosing(site, 'try') &&
      onTable(line, calledName(value))
    );
  })?.node;
  if (!unkept) return [];
  const message = `The result of ${quote(calledName(unkept.value))} is thrown away, so the data goes on unchanged.`;
  return [note(cell, unkept.line, message, 'Assign the result to the table, or remove the line.')];
}

/** A load or transform at the top of a cell. Two with the same key do the same work. */
interface Work {
  readonly key: string;
  readonly loads: boolean;
  /** It may be repeated on its own result. */
  readonly settled: boolean;
}

const workIn = remembered((module: Module): (Work | undefined)[] =>
  stepsOf(module).map(({ statement }) => {
    if (statement.kind !== 'assign' && statement.kind !== 'expression') return undefined;
    const { value } = statement;
    if (statement.kind === 'expression' && !inPlace(value)) return undefined;
    const names = chainOf(value).map(calledName).filter(Boolean);
    const loads = chainOf(value).some(isLoad);
    if (!loads && !names.some(name => COPYING.test(name) || COSTLY.test(name))) return undefined;
    if (nodesIn(value).some(node => /sample|rand|shuffle|now/.test(calledName(node)))) {
      return undefined;
    }
    // A reader of chunks is used up by reading it.
    if (/chunksize|iterator/.test(codeOf(module, value))) {
      return undefined;
    }
    const key = codeOf(module, loads ? value : statement)
      .replace(/\s+/g, '')
      .replaceAll('"', "'");
    const direct = chainOf(receiverOf(value) ?? value).every(link => link.kind !== 'binary');
    return { key, loads, settled: direct && names.every(name => SETTLED.test(name)) };
  })
);

/** Statements that are written out again while nothing that they touch has changed. */
function repeated(subject: Subject): Alarm[] {
  const alarms: Alarm[] = [];
  const done = new Map<string, { cell: CodeCell; step: Step; time: number }>();
  const changed = new Map<string, number>();
  let time = 0;
  let filesChanged = 0;
  const feedsItself = ({ touches }: Step): boolean =>
    touches.some(
      one => !isRead(one) && touches.some(read => isRead(read) && read.name === one.name)
    );
  for (const cell of subject.code) {
    const writes = filesOf(cell.facts).some(({ access }) => access === 'writes');
    const works = workIn(cell.module);
    stepsOf(cell.module).forEach((step, index) => {
      const { touches, later, statement } = step;
      const work = works[index];
      time++;
      if (writes || cell.module.magics.length > 0) filesChanged = time;
      const before = work && done.get(work.key);
      if (
        before &&
        (work.loads ? filesChanged < before.time : work.settled || !feedsItself(step)) &&
        before.step.touches.every(({ name }) => (changed.get(name) ?? 0) <= before.time)
      ) {
        const alarm = note(
          cell,
          statement.line,
          work.loads
            ? 'The same data is loaded a second time, although the first copy is still unchanged.'
            : 'The same step is done a second time, although nothing has changed since the first.',
          'Remove the repeat.'
        );
        const first = factAt(before.cell, before.step.statement.line, 'It was first done here.');
        alarms.push({ ...alarm, evidence: [first, ...alarm.evidence] });
      }
      if (work) done.set(work.key, { cell, step, time });
      for (const { kind, name } of touches) {
        if (kind !== 'reads' && kind !== 'imports') changed.set(name, time);
      }
      // Nothing tells when a function that changes a variable is called.
      for (const { kind, name } of later) if (kind === 'changes') changed.set(name, Infinity);
    });
  }
  return alarms;
}

export const redundantOperations: Rule = {
  id: 'redundant-operations',
  title: 'A step with no effect',
  severities: ['note'],
  sources: ['code'],
  why: 'A repeated step wastes time and hides what the analysis really does. A step whose result is thrown away looks as if it changed the data, and did not.',
  firesWhen:
    'The same load or transform is repeated with nothing changed in between, or a changed copy of a table is neither kept nor shown.',
  quietWhen: 'The data or the file changed in between, or the result is the cell’s output.',
  examples: {
    fires: {
      notebook: `orders = pd.read_csv('orders.csv')
orders.drop_duplicates()
print(len(orders))`
    },
    quiet: {
      notebook: `orders = pd.read_csv('orders.csv')
orders = orders.drop_duplicates()
print(len(orders))`
    }
  },
  check(subject) {
    // The same slip in several places is one note.
    const notes = new Map<string, Alarm>();
    for (const alarm of [...subject.code.flatMap(discarded), ...repeated(subject)]) {
      const first = notes.get(alarm.message);
      const evidence = [...(first?.evidence ?? []), ...alarm.evidence].slice(0, 6);
      notes.set(alarm.message, { ...(first ?? alarm), evidence });
    }
    return [...notes.values()];
  }
};
