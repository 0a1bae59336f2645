import { MuseError } from '../../trace/errors';
import type { Framing, Hints } from '../../trace/events';
import type { Planning } from '../context';
import { planRead } from '../reader';
import { likelyTargets, nearMatches, needsModel, targetOf } from './goal';
import { dateSources, planInputs, whyUseless, type InputPlan } from './inputs';
import { measureColumns, measureRelations, requireLibraries, type Column } from './profile';
import { mightBeEntity, mightBeTime, planSplit, type SplitPlan } from './split';
import { cleanedTableSource, type TablePlan } from './table';
import { planTarget, type TargetPlan } from './target';
import { quote, quoteAll } from './words';

export type ModelId = 'dummy' | 'linear' | 'boosting';

/** Every decision of an analysis, as plain data. The cells and reports are rendered from it. */
export interface Plan {
  readonly goal: string;
  readonly table: TablePlan;
  readonly target: TargetPlan;
  readonly split: SplitPlan;
  readonly inputs: InputPlan;
  /** Numeric inputs with extreme values, which the linear model sees as ranks. */
  readonly outliers: readonly string[];
  /** What a missing number is filled in with, inside the models. */
  readonly fill: 'median' | 'mean';
  readonly models: readonly ModelId[];
}

/** The same file, goal, hints and answers always give the same plan, so a resumed run has it too. */
export async function makePlan(context: Planning): Promise<Plan> {
  const { goal, inputs: paths, hints } = context.state();
  const path = paths[0];
  if (path === undefined) throw needsModel('No data file was given.');
  if (paths.length > 1) throw needsModel('This run has several data files.');
  await requireLibraries(context);
  const read = await planRead(context, path);
  const profile = await measureColumns(context, read);
  const columns = new Map(profile.columns.map(column => [column.name, column]));
  const rows = profile.rows - (profile.areCopies ? profile.duplicates : 0);

  const chosen = chooseTarget(context, columns, rows);
  checkHints(hints, columns, chosen.name);
  const target = planTarget(chosen, goal, hints.metric);
  const table: TablePlan = {
    ...profile,
    path,
    call: read.call,
    decisions: read.decisions,
    style: read.style,
    dropDuplicates: profile.areCopies,
    dropUnlabelled: chosen.filled < rows,
    required: []
  };

  const candidates = (
    hint: string | null | undefined,
    test: (column: Column) => boolean
  ): string[] => {
    if (hint !== undefined) return hint === null ? [] : [hint];
    return profile.columns.filter(each => each !== chosen && test(each)).map(({ name }) => name);
  };
  const relations = await measureRelations(context, read, {
    source: cleanedTableSource(table, target.name),
    target: target.name,
    classify: target.task !== 'regression',
    times: candidates(
      hints.time,
      column => mightBeTime(column, rows, goal) && !hints.exclude?.includes(column.name)
    ),
    entities: candidates(hints.group, mightBeEntity)
  });
  const split = planSplit(columns, relations, target, goal, hints);
  const inputs = planInputs(columns, rows, relations, target.name, split, hints);
  if (inputs.numeric.length + inputs.categorical.length + inputs.dateFeatures.length === 0) {
    const reasons = inputs.excluded
      .slice(0, 5)
      .map(each => `${quote(each.column)}: ${each.reason} `);
    throw new MuseError(
      `No column is left to predict ${quote(target.name)} from. ${reasons.join('')}` +
        'Use a file with more columns, or choose another target.'
    );
  }
  const { patchy, extreme } = oddInputs(table, inputs);
  return {
    goal,
    table: { ...table, required: hints.missing === 'drop' ? patchy : [] },
    target,
    split,
    inputs,
    outliers: hints.outliers === 'keep' ? [] : extreme,
    fill: hints.missing === 'mean' ? 'mean' : 'median',
    models: ['dummy', ...new Set(hints.models ?? (['linear', 'boosting'] as const))]
  };
}

function oddInputs(table: TablePlan, inputs: InputPlan): { patchy: string[]; extreme: string[] } {
  const rows = table.rows - (table.dropDuplicates ? table.duplicates : 0);
  const used = new Set([...inputs.numeric, ...inputs.categorical, ...dateSources(inputs)]);
  const those = (test: (column: Column) => boolean): string[] =>
    table.columns.filter(each => used.has(each.name) && test(each)).map(({ name }) => name);
  return {
    patchy: those(({ filled }) => filled < rows),
    extreme: those(
      each => each.type === 'number' && each.extreme && inputs.numeric.includes(each.name)
    )
  };
}

function chooseTarget(
  context: Planning,
  columns: ReadonlyMap<string, Column>,
  rows: number
): Column {
  const { goal, hints, answers } = context.state();
  const given = hints.target ?? answers.get('target');
  if (given !== undefined) return findColumn(given, columns, 'to predict');

  const all = [...columns.values()];
  const isPredictable = (column: Column): boolean =>
    column.type !== 'date' &&
    (column.type === 'number' || column.classes.length > 0) &&
    !whyUseless(column, rows);
  const likely = all.filter(isPredictable).map(({ name }) => name);
  // A column that the goal names but that cannot be predicted gets its own message.
  const unusable = all.filter(({ distinct }) => distinct <= 1).map(({ name }) => name);
  const name =
    targetOf(goal, [...likely, ...unusable]) ??
    context.ask({
      key: 'target',
      topic: 'analysis',
      text: 'Which column should be predicted? The goal does not name one clearly.',
      options: likelyTargets(goal, likely).map(value => ({ value, label: value }))
    });
  return findColumn(name, columns, 'to predict');
}

function findColumn(name: string, columns: ReadonlyMap<string, Column>, purpose: string): Column {
  const column = columns.get(name) ?? columns.get(name.trim());
  if (column) return column;
  const names = [...columns.keys()];
  const near = nearMatches(name, names).slice(0, 3);
  throw new MuseError(
    `There is no column ${quote(name)} ${purpose}. ` +
      (near.length > 0
        ? `Did you mean ${near.map(quote).join(' or ')}?`
        : `Choose one of ${quoteAll(names, 30)}.`)
  );
}

function checkHints(hints: Hints, columns: ReadonlyMap<string, Column>, target: string): void {
  const uses: [string, readonly (string | null | undefined)[]][] = [
    ['to use as the time', [hints.time]],
    ['to use as the entity', [hints.group]],
    ['to leave out', hints.exclude ?? []],
    ['to keep', hints.keep ?? []]
  ];
  for (const [purpose, names] of uses) {
    for (const name of names) {
      if (name === null || name === undefined) continue;
      const column = findColumn(name, columns, purpose);
      if (column.name !== name) {
        throw new MuseError(
          `Write the column ${purpose} as ${quote(column.name)}, without spaces around it.`
        );
      }
      if (name === target && purpose !== 'to keep') {
        throw new MuseError(`${quote(name)} is the target. Choose another column ${purpose}.`);
      }
    }
  }
  if (hints.time && columns.get(hints.time)!.type === 'text') {
    throw new MuseError(
      `${quote(hints.time)} holds neither dates nor numbers, so it cannot order the rows. ` +
        'Choose another time column, or none.'
    );
  }
}

export function framingOf({ table, target, split, inputs }: Plan): Framing {
  return {
    target: target.name,
    task: target.task === 'regression' ? 'regression' : 'classification',
    metric: target.metric,
    split: split.kind,
    time: split.time,
    group: split.group,
    excluded: inputs.excluded,
    doubtful: inputs.doubtful,
    columns: table.columns.map(({ name }) => name),
    metrics: [...target.choices],
    ...oddInputs(table, inputs)
  };
}

export function columnOf(plan: Plan, name: string): Column {
  return plan.table.columns.find(column => column.name === name)!;
}
