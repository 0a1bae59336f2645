import { list, quote } from '../../../summary/words';
import { outputText } from '../../../workspace/outputs';
import { factAt } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import type { CodeCell, Subject } from '../../subject';
import {
  argumentOf,
  calledName,
  enclosing,
  nodesIn,
  receiverOf,
  type Site,
  sitesOf
} from '../walk';
import { errorOf } from './runs';
import { columnsAt, stringIn, stringsIn } from './syntax';
import { type Load, scenesOf } from './tables';
import { functionsOf } from './variables';

const LOOKS = /^(head|tail|sample|info|describe|columns|dtypes?|keys|schema|glimpse|isna|isnull)$/;
const DECLARES = /^(usecols|dtypes?|names|columns|schema)$/;

/** Whether the table at this site is shown, or its columns are looked at. */
function isLookedAt(subject: Subject, site: Site): boolean {
  const outer = site.parent?.node;
  const helper = functionsOf(subject).get(calledName(outer)) ?? [];
  if (nodesIn(...helper).some(node => node.kind === 'attribute' && LOOKS.test(node.name)))
    return true;
  if (outer?.kind === 'attribute') return LOOKS.test(outer.name);
  return (
    outer?.kind === 'expression' ||
    outer?.kind === 'compare' ||
    /^(print|display|validate|list|set)$/.test(calledName(outer)) ||
    enclosing(site, 'assert') !== undefined
  );
}

const declares = ({ call }: Load): boolean =>
  call.kind === 'call' &&
  (!/^(read|scan)_(?!sql)/.test(calledName(call)) ||
    call.keywords.some(({ name }) => DECLARES.test(name ?? '')));

/**
 * Columns are used by name, and neither a look at the data nor a run bears them out. A look at one
 * table is enough, since the others are mostly more rows of the same.
 */
function unseen(subject: Subject): Alarm[] {
  let first: { load: Load; cell: CodeCell; line: number } | undefined;
  const columns = new Set<string>();
  for (const { cell, held } of scenesOf(subject)) {
    const ran = cell.executionCount !== null || cell.outputs.length > 0;
    for (const site of sitesOf(cell.module, 'name')) {
      const load = held(site.node)?.load;
      if (!load || declares(load)) continue;
      if (ran || isLookedAt(subject, site)) return [];
      const named = columnsAt(site);
      const store = enclosing(site, 'assign')?.node;
      if (!named || (store && site.node.end <= store.value.start)) continue;
      first ??= { load, cell, line: site.node.line };
      if (load === first.load && site.node.line === first.line)
        named.forEach(name => columns.add(name));
    }
  }
  if (!first) return [];
  const { load, cell, line } = first;
  return [
    {
      severity: 'note',
      cellId: cell.id,
      line,
      message: `The code counts on finding ${list([...columns].map(quote))} in the data, but it never looks at the data, and no run shows what is there.`,
      evidence: [
        factAt(load.cell, load.call.line, 'The data is loaded here.'),
        factAt(cell, line, 'A column is first used by name here.')
      ],
      repairs: ['Show the columns and their types after loading.', 'Run the notebook.']
    }
  ];
}

/** pandas guessed a column's type, and said that the guess did not hold. */
function mixed({ code }: Subject): Alarm[] {
  const cell = code.find(
    one =>
      !errorOf(one) &&
      /read_(csv|table)/.test(one.source) &&
      /DtypeWarning: Columns .* have mixed types/.test(outputText(one.outputs))
  );
  if (!cell) return [];
  const line = cell.facts.operations.find(({ name }) => name.startsWith('read_'))?.line ?? 1;
  return [
    {
      severity: 'note',
      cellId: cell.id,
      line,
      message:
        'The types of the columns were guessed, and some came out as a mix of numbers and text, so equal values may not match.',
      evidence: [factAt(cell, line, 'Loading the data gave a warning about mixed types.')],
      repairs: ['State the type of those columns when loading.']
    }
  ];
}

/** pandas passes over a name that it does not find here, and the run shows that no column went. */
function passedOver({ code }: Subject): Alarm[] {
  return code.flatMap(cell => {
    const { measured, module } = cell;
    if (!measured || measured.partial || errorOf(cell)) return [];
    return module.body.flatMap(statement => {
      if (statement.kind !== 'assign' || statement.value.kind !== 'call') return [];
      const { value: call, line } = statement;
      const given = argumentOf(call, undefined, 'columns');
      const isLenient = stringIn(argumentOf(call, undefined, 'errors')) === 'ignore';
      const names =
        calledName(call) === 'rename' && given?.kind === 'dict'
          ? given.entries.flatMap(({ key }) => stringIn(key) ?? [])
          : calledName(call) === 'drop' && isLenient && stringsIn(given);
      if (!names || names.length === 0 || receiverOf(call)?.kind !== 'name') return [];
      if (measured.frames?.some(frame => frame.line === line && (frame.dropped || !frame.before)))
        return [];
      const missing = list(names.map(quote));
      return {
        severity: 'note',
        cellId: cell.id,
        line,
        message: `This step counts on finding ${missing} in the data, but the run shows that it changed no column.`,
        evidence: [factAt(cell, line, 'The columns are the same before and after this line.')],
        repairs: ['Show the columns, and check the spelling of these names.']
      } as const;
    });
  });
}

export const unverifiedSchema: Rule = {
  id: 'unverified-schema',
  title: 'Columns taken on trust',
  severities: ['note'],
  sources: ['code', 'run'],
  why: 'Code that is written without a look at the data rests on a guess about its columns and their types. A wrong guess can stop the analysis, or quietly treat numbers as text.',
  firesWhen:
    'Columns of a loaded table are used by name in code that never looks at the table and has not run, or the run shows a column of mixed types, or a rename or drop that found no such column. A notebook gets one such note at most.',
  quietWhen:
    'The table is shown or checked, the load states its columns or types, or the code has run.',
  examples: {
    fires: {
      notebook: `orders = pd.read_csv('orders.csv')
total = orders['amount'].sum()`
    },
    quiet: {
      notebook: `orders = pd.read_csv('orders.csv')
orders.info()
total = orders['amount'].sum()`
    }
  },
  check: subject => [...mixed(subject), ...passedOver(subject), ...unseen(subject)].slice(0, 1)
};
