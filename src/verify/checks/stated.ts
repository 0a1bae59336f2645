import * as z from 'zod';
import { literal } from '../../agent/python';
import { fact } from '../../monitor/evidence';
import { touchesOf } from '../../monitor/rules/code/variables';
import type { CodeCell } from '../../monitor/subject';
import { figures, signed } from '../../summary/numbers';
import { list, quote } from '../../summary/words';
import { agrees, type Claim, likeClaim, rowsIn } from '../claims/claim';
import { readOutputs } from '../claims/outputs';
import { identifiersOf, keyOf, type Statement, statementOf } from '../claims/statements';
import type { Snapshot } from '../scratch';
import { type Case, CHANGED, FROM_RAW } from './case';
import { type Finding, inconclusive } from './outcome';
import type { Replayed } from './replay';
import { upstream } from './states';

/** The last code cell above a text, or its run's last. */
export function cellAbove({ origin, subject }: Case): CodeCell | undefined {
  const { cells, code } = subject;
  const { cell, run } = origin;
  const above = cell ? cells.slice(0, cells.findIndex(({ id }) => id === cell.id) + 1) : cells;
  return code.findLast(
    ({ id, muse }) =>
      above.some(one => one.id === id) && (cell || !run || muse?.run === run.state.id)
  );
}

/** The variables as they were once a cell had run. */
export async function stateAfter(
  work: Case,
  cell: CodeCell,
  names: readonly string[]
): Promise<{ snapshot: Snapshot; replayed?: Replayed }> {
  for (const { snapshot, story, shown } of await work.liveStates()) {
    const step = story.steps.findLastIndex(({ chapter }) => chapter === shown.get(cell.id));
    const hasChanged = story.changes.some(({ name, at }) => at > step && names.includes(name));
    if (step >= 0 && !hasChanged) return { snapshot };
  }
  const replayed = await work.replayer.replay(
    work.replayer.through([cell.id]),
    work.options.fromRaw ? FROM_RAW : CHANGED,
    work.options.prelude
  );
  return { snapshot: replayed.snapshot, replayed };
}

/** The names of the tables that go into a cell, as far as the code shows. */
export function tablesOf({ subject }: Case, cell: CodeCell): string[] {
  const tables = upstream(subject, [cell.id]).flatMap(({ facts }) =>
    [...facts.defines].flatMap(([name, { table }]) => (table ? [name] : []))
  );
  const own = touchesOf(cell.module).map(({ name }) => name);
  return [...new Set(tables)].sort((a, b) => Number(own.includes(a)) - Number(own.includes(b)));
}

/** Python for a dictionary of those of these variables that are tables. */
export const tablesCode = (names: readonly string[]): string =>
  `tables = {${names.map(name => `${literal(name)}: globals().get(${literal(name)})`).join(', ')}}
tables = {name: table for name, table in tables.items() if isinstance(table, pd.DataFrame)}`;

const FORMULAS = {
  rows: 'len(table)',
  columns: 'table.shape[1]',
  duplicates: 'table.duplicated().sum()',
  missing: 'table.isna().sum().sum()'
};

const KEYED =
  '    table = table.rename(columns=lambda label: "".join(filter(str.isalnum, str(label).lower())))';

/** Only the table with the most of them speaks for the whole data. */
const distinctCode = (thing: string, names: readonly string[]): string => `import pandas as pd

${tablesCode(names)}
found = {}
for name, table in tables.items():
${KEYED}
    for column in [one for one in ${literal(identifiersOf(thing))} if one in table][:1]:
        found[name] = [table[column].nunique()]
dict(sorted(found.items(), key=lambda item: -item[1][0])[:1])`;

function codeFor({ statistic, column, value, where }: Statement, names: readonly string[]): string {
  if (statistic === 'distinct') return distinctCode(column!, names);
  const columns = [column, where?.column].flatMap(name => name ?? []);
  const key = (name: string): string => literal(keyOf(name));
  const at = (name: string): string => `table[${key(name)}]`;
  const ends = figures(where?.value.startsWith('“') === false ? where.value : '');
  const [low, high] = [ends[0], ends.at(-1)].map(end => {
    const own = end && literal(signed(end));
    return (
      own && `{${own}, *(one for one in by.dropna().unique() if float(f"{one:.4g}") == ${own})}`
    );
  });
  const groups = !where
    ? '[table]'
    : low
      ? `[\n        table[by.between(low, high)]\n        for low in ${low}\n        for high in ${high}\n    ]`
      : `[table[by.astype(str) == ${literal(where.value.slice(1, -1))}]]`;
  const formula = !column
    ? FORMULAS[statistic as 'rows']
    : statistic === 'share'
      ? `(${at(column)}.astype(str) == ${literal(value!)}).mean()`
      : `${at(column)}.${statistic === 'missing' ? 'isna().sum' : statistic}()`;
  return [
    'import pandas as pd\n',
    tablesCode(names),
    'found = {}',
    'for name, table in tables.items():',
    column && KEYED,
    column &&
      `    if not {${columns.map(key).join(', ')}} <= set(table.columns):\n        continue`,
    value !== undefined &&
      `    if ${literal(value)} not in set(${at(column!)}.astype(str)):\n        continue`,
    where && `    by = ${at(where.column)}`,
    low && '    # An end that was rounded to four digits may stand for several values.',
    `    groups = ${groups}`,
    `    found[name] = [pd.to_numeric(${formula}, errors="coerce") for table in groups]`,
    'found'
  ]
    .filter(Boolean)
    .join('\n');
}

/** Works out a count, a mean or a share that a text states, from the tables as they then were. */
export async function checkStated(work: Case, claim: Claim): Promise<Finding> {
  const [statement, cell, claimed] = [statementOf(claim), cellAbove(work), claim.figure.text];
  if (!statement || !cell)
    return inconclusive('MUSE could not tell from the words what this number is.', { claimed });
  const all = work.subject.code
    .slice(0, work.subject.code.indexOf(cell) + 1)
    .flatMap(one => tablesOf(work, one));
  // A run looks at the training rows alone, once it has set the test rows aside.
  const rows =
    statement.rows ??
    (work.origin.run && statement.column && !/^(missing|distinct)$/.test(statement.statistic)
      ? 'train'
      : undefined);
  const named = all.filter(name => rowsIn(name) === rows);
  const names = [...new Set(named.length > 0 || statement.rows ? named : all)];
  const { snapshot, replayed } = await stateAfter(work, cell, names);
  const code = codeFor(statement, names);
  const found = z.record(z.string(), z.array(z.number().nullable())).parse(
    await work.value(snapshot, {
      title: 'Work the figure out from each table that it may describe',
      code,
      needs: names
    })
  );
  const values = Object.entries(found).flatMap(([name, each]) => {
    const value = each.find(one => one !== null && agrees(claim, one)) ?? each[0] ?? null;
    return value === null ? [] : [{ name, value }];
  });
  if (values.length === 0)
    return inconclusive('MUSE found no table with what this speaks of.', { claimed });

  const own = /^(rows|distinct|columns|duplicates|missing)$/.test(statement.statistic)
    ? ({ ...claim, kind: 'rows' } as const)
    : claim;
  const match = values.find(({ value }) => agrees(own, value));
  const { name, value } = match ?? values[0]!;
  const recomputed = likeClaim(claim, value);
  const maker =
    work.subject.code
      .slice(0, work.subject.code.indexOf(cell) + 1)
      .findLast(({ facts }) => facts.defines.has(name)) ?? cell;
  const base = {
    claimed,
    recomputed,
    evidence: [fact(`The table ${quote(name)} is made here.`, { cellId: maker.id })],
    cellIds: [maker.id]
  };
  const gives = list(values.map(one => `${quote(one.name)} gives ${likeClaim(claim, one.value)}`));
  if (!statement.complete)
    return inconclusive(
      `Over all of its rows ${gives}. But the sentence may speak of only some rows.`,
      base
    );
  if (match)
    return {
      ...base,
      verdict: 'passed',
      summary: `The table ${quote(name)} gives ${recomputed}, as claimed.`
    };
  if (statement.statistic === 'distinct')
    return inconclusive(`In all, ${gives}. But the sentence may count only those kept.`, base);
  const summary = `No table gives ${claimed}: ${gives}.`;
  // A table may have been cut down or filled in since the text's own figure was printed.
  const isEarlier = work.subject.code.some(({ outputs }) => shownAs(outputs, own));
  const difference =
    isEarlier && !work.origin.run
      ? 'But the notebook does print this number, so the text may speak of an earlier form of the table.'
      : replayed && (await work.replayer.difference(replayed, maker.id, work.origin.run));
  return difference
    ? inconclusive(`${summary} ${difference}`, base)
    : { ...base, verdict: 'failed', summary };
}

const shownAs = (outputs: CodeCell['outputs'], claim: Claim): boolean =>
  readOutputs(outputs).claims.some(({ figure }) =>
    agrees(claim, signed(figure) / (figure.percent ? 100 : 1))
  );
