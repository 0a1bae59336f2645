import { percent } from '../../../agent/analyst/words';
import type { Columns, Fit } from '../../../dataflow/flow';
import { textsOf } from '../../../dataflow/values';
import { list, quote } from '../../../summary/words';
import { fact } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import type { Subject } from '../../subject';
import { chainOf } from '../code/syntax';
import { calledName, type NodeOf, remembered, sitesOf } from '../walk';
import { addedInputs } from './lineage';
import { isPassedOver } from './picked';
import { calls, callsOf, type Measured, measuredAt, measuredIn, type Spot, spotOf } from './places';
import {
  computedInputs,
  holds,
  lookAhead,
  type Recipe,
  recipeAt,
  recipesBehind,
  targetOf
} from './recipes';
import { columnsSetBy, makingOf, selectionOf } from './selection';

/** Three honest measurements can reach this together, but one alone seldom does. */
const ALMOST_EXACT = 0.99;
/** In fewer rows, one honest measurement can part the classes cleanly, as a petal's length does. */
const ROWS_TO_RULE_OUT_LUCK = 200;

/** Calls after which a row's own value is still in its result. A lag or a group's mean is not. */
const KEEPS_OWN_VALUE =
  /^(log\w*|exp\w*|sqrt|square|abs|round|clip|astype|where|div(ide)?|mul(tiply)?|add|sub(tract)?|pow(er)?|replace|fillna|q?cut|isin|eq|ne|[gl][te]|int|float|to_numeric|copy|diff|pct_change|cumsum)$/;
const WINDOW = /^(rolling|expanding|ewm)$/;

function keepsOwnValue({ calls }: Recipe): boolean {
  const names = calls.map(calledName);
  if (names.includes('shift') || calls.some(lookAhead)) return false;
  if (calls.some(call => call.keywords.some(({ name }) => name === 'closed'))) return false;
  if (names.some(name => WINDOW.test(name))) return true;
  return names.every(name => KEEPS_OWN_VALUE.test(name) || /^(apply|map)$/.test(name));
}

const carries = ({ uses, deducts }: Recipe, column: string): boolean =>
  uses.includes(column) && !deducts.includes(column);

interface Leak {
  readonly inputs: readonly string[];
  /** What is wrong, as the first half of a sentence. */
  readonly finding: string;
  readonly training: Spot;
  /** Where the input is computed, if it is. */
  readonly made?: Spot;
}

/** `ids.isin(later.id)` takes its answer from another table, and only a key from this one. */
function looksUp(call: NodeOf<'call'>): boolean {
  const [source] = call.args;
  return calledName(call) === 'isin' && !!source && chainOf(source).length > 1;
}

/** The column that the target merely restates, as “good” may restate “quality”. */
function originOf(subject: Subject, columns: Columns, target: string): string | undefined {
  const [recipe] = recipesBehind(subject, columns, target, keepsOwnValue);
  const isRowWise = recipe?.calls.every(
    call =>
      !/^(rolling|expanding|ewm|diff|pct_change|cumsum)$/.test(calledName(call)) && !looksUp(call)
  );
  const from = columns.derived.get(target)?.from;
  return isRowWise && from?.length === 1 ? recipe?.uses[0] : undefined;
}

function sameRows({ x, y }: Fit): boolean {
  return x.rows.parts.length > 0 && x.rows.parts.every(part => y?.rows.parts.includes(part));
}

/** The columns that some code removes, each with whether any such removal lasts. */
const removalsIn = remembered(({ code }: Subject) => {
  const removals = new Map<string, boolean>();
  for (const { kind, name, args, kept } of code.flatMap(({ facts }) => facts.operations)) {
    if (kind !== 'call' || !/^(drop|difference|remove|pop|setdiff1d)$/.test(name)) continue;
    for (const column of args.flatMap(({ value }) => textsOf(value) ?? [])) {
      removals.set(column, kept || name !== 'drop' || (removals.get(column) ?? false));
    }
  }
  return removals;
});

/** A step that the flow misreads leaves every column in, so the code has to show the slip too. */
function surelyHolds(subject: Subject, columns: Columns, column: string): boolean {
  const isRemoved = removalsIn(subject).get(column);
  const isChosen = !columns.rest || columns.dropped.length > 0 || isRemoved === false;
  return holds(columns, column) && isChosen && !isRemoved;
}

const givenItself = (target: string): string =>
  `The model is given ${target}, the very column that it is meant to predict`;

const computedFrom = (target: string, input: string, recipe: Recipe, training: Spot): Leak => ({
  inputs: [input],
  finding: `The input ${quote(input)} is computed from ${quote(target)}, which the model is meant to predict`,
  training,
  made: recipe.place
});

function leaksInCode(subject: Subject, fit: Fit): Leak[] {
  const [target, columns, training] = [targetOf(fit), fit.x.columns, fit.place.caller];
  // A model of one series, such as ARIMA, has that series as both its input and its target.
  if (!target || !columns || columns === fit.y?.columns || !sameRows(fit)) return [];
  const origin = originOf(subject, fit.y!.columns!, target);
  const answers = [...new Set([target, origin ?? target])];

  const computed = computedInputs(fit).flatMap(input => {
    const recipes = recipesBehind(subject, columns, input, keepsOwnValue);
    const recipe = recipes.find(one => answers.some(name => carries(one, name)));
    if (!recipe || answers.includes(input)) return [];
    return computedFrom(origin ?? target, input, recipe, training);
  });
  // The kernel would have seen a column that equals the target.
  const isCleared = measuredAt(subject, fit.place, 'fits').some(
    ({ target, determinedBy, rows }) => target && !determinedBy && rows >= ROWS_TO_RULE_OUT_LUCK
  );
  const input = answers.find(
    name => surelyHolds(subject, columns, name) && (name === target || !computed.length)
  );
  if (!input || (isCleared && input === target)) return computed;
  const finding =
    input === target
      ? givenItself(quote(target))
      : `The model is given ${quote(input)}, from which its target ${quote(target)} is computed`;
  return [{ inputs: [input], finding, training }, ...computed];
}

/** How often the code sets each column by name. */
const storesOf = remembered(({ code }: Subject) => {
  const stores = new Map<string, number>();
  for (const { node } of code.flatMap(({ module }) => sitesOf(module, 'assign'))) {
    for (const name of columnsSetBy(node)) stores.set(name, (stores.get(name) ?? 0) + 1);
  }
  return stores;
});

/** The code shows what an input is computed from, and the run that it reached the model. */
function tracedLeaks(subject: Subject, fit: Measured<'fits'>): Leak[] {
  const target = fit.predicts ? fit.target?.name : undefined;
  if (!target) return [];
  return [...(addedInputs(subject).get(fit.fit) ?? [])].flatMap(([input, place]) => {
    // A column that is set again may have been lagged or emptied since.
    if (input === target || storesOf(subject).get(input) !== 1) return [];
    const recipe = recipeAt(subject, input, { place, from: [target] });
    const leaks = recipe && carries(recipe, target) && keepsOwnValue(recipe);
    return leaks ? computedFrom(target, input, recipe, fit) : [];
  });
}

function measuredLeaks(subject: Subject, fit: Measured<'fits'>): Leak[] {
  const target = fit.target?.name ? quote(fit.target.name) : 'the target';
  return (fit.determinedBy ?? []).flatMap(({ features, formula, score }) => {
    const isEasy =
      fit.columns === 1 ||
      (fit.target?.classes ? fit.rows < ROWS_TO_RULE_OUT_LUCK : calls(subject, /^shift$/));
    if (score < ALMOST_EXACT || (isEasy && !formula)) return [];
    const inputs = list(features.map(quote));
    const finding = formula
      ? `The inputs ${inputs} give away ${target}, which equals ${formula}`
      : inputs === target
        ? givenItself(target)
        : `The input ${inputs} alone gives away ${target} (a ${percent(score)} match)`;
    return { inputs: features, finding, training: fit, made: makingOf(subject, fit, features) };
  });
}

function check(subject: Subject): Alarm[] {
  const looksAhead = callsOf(subject).some(({ node }) => lookAhead(node) === 'shift');
  // With a target taken from later rows, today's value of the same column is an honest input.
  const isShifted = (fit: Fit): boolean =>
    looksAhead && !fit.y?.columns?.derived.has(targetOf(fit) ?? '');
  const fits = subject.flow.fits.filter(fit => !fit.baseline && fit.used && !isShifted(fit));
  const idle = new Set(
    subject.flow.fits.flatMap(({ used, place: { caller } }) =>
      used ? [] : `${caller.cellId}:${caller.line}`
    )
  );
  const leaks = [
    ...fits.flatMap(fit => leaksInCode(subject, fit)),
    ...measuredIn(subject.code, 'fits')
      .filter(fit => !fit.estimator.startsWith('Dummy') && !idle.has(`${fit.cellId}:${fit.line}`))
      .flatMap(fit => [
        ...measuredLeaks(subject, fit),
        ...(looksAhead ? [] : tracedLeaks(subject, fit))
      ])
  ];

  const confirmed = new Set(subject.runs.flatMap(run => run.state.hints.keep ?? []));
  const told = new Set<string>();
  const warned = new Set<string>();
  return leaks.flatMap(({ inputs, finding, training, made }) => {
    const isNamed = !/^column \d+$/.test(inputs[0]!);
    if (isNamed && inputs.some(name => isPassedOver(subject, training, name))) return [];
    // An array's columns have no names, so its leak may be one that the code has shown already.
    const isTold = inputs.some(name => told.has(isNamed ? name : ''));
    if (isTold || inputs.every(name => confirmed.has(name))) return [];
    [...inputs, ''].forEach(name => told.add(name));
    const spot = made ?? selectionOf(subject, training, inputs);
    if (warned.size === warned.add(`${spot.cellId}:${spot.line}`).size) return [];
    const names = list(inputs.map(quote));
    return {
      severity: 'high',
      ...spotOf(spot),
      message: `${finding}, so its score will not hold for new cases.`,
      evidence: [fact(`${finding}.`, spot), fact(`A model is trained with ${names}.`, training)],
      repairs: [
        `Leave ${names} out of the inputs, and train the model again.`,
        'If the value really is known before the prediction is made, say so and keep it.'
      ],
      fault: { kind: 'leaking-columns', columns: inputs, training: spotOf(training) }
    } as const;
  });
}

const example = (inputs: string): string => `import pandas as pd
from sklearn.linear_model import Ridge
homes = pd.read_csv("homes.csv")
homes["price_per_room"] = homes["price"] / homes["rooms"]
# %%
model = Ridge().fit(homes[[${inputs}]], homes["price"])
print(model.coef_)`;

export const targetLeakage: Rule = {
  id: 'target-leakage',
  title: 'An input gives the answer away',
  severities: ['high'],
  sources: ['code', 'run', 'model'],
  why: 'The model was shown the answer, or something that is known only once the answer is. It looks excellent here, and fails on new cases, where that input does not exist yet.',
  firesWhen:
    'An input is the target or is computed from it, or one input, or arithmetic on two, determines the target almost exactly.',
  quietWhen:
    'You confirmed that the input is known at prediction time, the input holds only earlier values of the target, the model’s pipeline leaves it out, or the task is merely easy.',
  examples: {
    fires: { notebook: example('"rooms", "price_per_room"') },
    quiet: { notebook: example('"rooms", "age"') }
  },
  check
};
