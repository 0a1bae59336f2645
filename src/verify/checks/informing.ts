import * as z from 'zod';
import { fact } from '../../monitor/evidence';
import { count, fileName, list, quote } from '../../summary/words';
import { MuseError } from '../../trace/errors';
import type { Claim } from '../claims/claim';
import { MEASURES } from '../claims/measures';
import { isDummy } from '../claims/models';
import { readOutputs } from '../claims/outputs';
import { SCORE_CHECKS } from '../informing';
import type { Scored } from '../scored';
import type { Bound, Case } from './case';
import { byOrigin } from './choice';
import { headlineOf } from './files';
import type { Finding } from './outcome';
import { accountForRows } from './rows';
import { choose, evidenceOf } from './scores';
import { cellAbove, stateAfter, tablesCode, tablesOf } from './stated';
import { binding, type Quantity, type Trial, usualQuantity } from './trials';

/** The score that a claim is bound to, and where. */
export async function bind(work: Case, claim: Claim): Promise<[Bound, Quantity]> {
  const find = (bound?: Bound): Quantity | undefined => {
    const { printed, cell } = work.origin;
    // The live variables count only if they bear a printed number out.
    if (!bound || (printed && !bound.replayed && !byOrigin(claim, bound.trials, cell!.id)))
      return undefined;
    const choice = choose(work, claim, bound);
    return typeof choice === 'string' ? undefined : choice.at(-1);
  };
  let bound = claim.rows === 'folds' ? undefined : await work.live();
  if (!find(bound)) bound = await work.replayed();
  const quantity = find(bound);
  if (!quantity)
    throw new MuseError('MUSE could not find the model and the rows behind this number.');
  return [bound!, quantity];
}

/** A score of the whole model, where the claim is a count or is about one class. */
function wholeScore(quantity: Quantity): Quantity {
  const { trial, measure, call, formula } = quantity;
  const single = {
    ...trial,
    folds: undefined,
    classes: trial.classes || 2,
    responses: trial.folds ? ['model.predict_proba(X)'] : trial.responses
  };
  const isWhole =
    measure && measure !== 'support' && (MEASURES[measure].function || measure === 'r2_log');
  if (isWhole && !trial.folds && formula && call?.row === undefined) return quantity;
  const own = isWhole && trial.folds ? usualQuantity(single, measure) : undefined;
  return own ?? usualQuantity(single, trial.classifier ? 'accuracy' : 'r2')!;
}

function scoredOf({ origin, subject }: Case, bound: Quantity): Scored {
  const { trial } = bound;
  const { measure, formula, response } = wholeScore(bound);
  const { model, X_train, y_train, X_test, y_test } = trial.codes;
  if (!X_train)
    throw new MuseError(
      'The notebook does not train this model, so its training rows are not known.'
    );
  const evaluation = subject.flow.evaluations.find(
    ({ place }) => place.caller.cellId === trial.cellId
  );
  const made = evaluation?.rows.parts[0]?.split;
  const framed = origin.run?.state.framing?.split;
  const split =
    framed === 'stratified'
      ? 'random'
      : (framed ?? (made?.grouped ? 'group' : made?.random ? 'random' : undefined));
  // A model that learnt a logarithm is given the true values of every row in that form.
  const [, undo] = /^(?:np\.maximum\()?np\.(expm1|exp)\(/.exec(response) ?? [];
  const setup = [
    'import numpy as np\nimport pandas as pd\nfrom sklearn import base, metrics, model_selection\n',
    binding({ model, X_train, y_train, X_test, y_test }).trimEnd(),
    trial.folds &&
      `# The cross-validation kept no model, so one is trained here on four fifths of its rows.
X_train, X_test, y_train, y_test = model_selection.train_test_split(
    X_train, y_train, test_size=0.2, ${split === 'time' ? 'shuffle=False' : 'random_state=0'}
)
model = base.clone(model).fit(X_train, y_train)`,
    undo && `y_test = np.${undo === 'exp' ? 'log' : 'log1p'}(y_test)`,
    `\n\ndef score(model, X, y):\n    ${undo ? `y = np.${undo}(y)\n    ` : ''}predicted = ${response}\n    return ${formula}\n`
  ];
  return {
    setup: setup.filter(Boolean).join('\n'),
    metric: measure ? MEASURES[measure].label : 'the score',
    higherIsBetter: !(measure && MEASURES[measure].lowerIsBetter),
    task: trial.classifier ? 'classification' : 'regression',
    split
  };
}

const profiles = z.record(
  z.string(),
  z.object({ rows: z.number(), empty: z.number(), repeated: z.number() })
);

async function profile(work: Case): Promise<Finding> {
  const cell = cellAbove(work);
  const names = cell ? tablesOf(work, cell).slice(-6) : [];
  if (!cell || names.length === 0) throw new MuseError('MUSE found no table that this comes from.');
  const { snapshot } = await stateAfter(work, cell, names);
  const code = `import pandas as pd

${tablesCode(names)}
{
    name: {"rows": len(table), "empty": int(table.isna().sum().sum()), "repeated": int(table.duplicated().sum())}
    for name, table in tables.items()
}`;
  const found = profiles.parse(
    await work.value(snapshot, {
      title: 'Count empty values and repeated rows',
      code,
      needs: names
    })
  );
  const sentences = Object.entries(found).map(
    ([name, { rows, empty, repeated }]) =>
      `${quote(name)} has ${count(rows, 'row')}, with ${count(empty, 'empty value')} and ${count(repeated, 'repeated row')}.`
  );
  return {
    summary: sentences.join(' ') || 'MUSE found no table that this comes from.',
    cellIds: [cell.id]
  };
}

async function runAgain(work: Case): Promise<Finding> {
  const cell = cellAbove(work);
  if (!cell) throw new MuseError('The notebook has no code that this could come from.');
  const { cells, outputs, reads } = await work.replayer.replay(
    work.replayer.through([cell.id]),
    'This check runs the notebook from the top.'
  );
  const numbers = (shown: Parameters<typeof readOutputs>[0] = []): string =>
    readOutputs(shown)
      .claims.map(({ figure }) => figure.text)
      .join();
  const differing = cells.filter(one => numbers(one.outputs) !== numbers(outputs.get(one.id)));
  const from = reads.length > 0 ? ` from ${list(reads.map(({ path }) => fileName(path)))}` : '';
  return {
    summary: `Run again${from}, ${differing.length === 0 ? 'every cell shows the same numbers as before' : `${differing.length} of ${count(cells.length, 'cell')} showed other numbers`}.`,
    evidence: differing
      .slice(0, 5)
      .map(({ id }) => fact('This cell showed other numbers.', { cellId: id })),
    cellIds: [cell.id]
  };
}

/** Runs a check that gives evidence and no verdict. */
export async function inform(work: Case, claim: Claim | undefined, id: string): Promise<Finding> {
  if (id === 'rows') return accountForRows(work);
  if (id === 'table') return profile(work);
  if (id === 'again') return runAgain(work);
  const check = SCORE_CHECKS.find(one => one.id === id);
  if (!check) throw new MuseError('MUSE has no such check.');
  const asked =
    claim?.kind === 'interval' ? { ...claim, kind: 'score' as const } : (claim ?? headlineOf(work));
  const [bound, own] = await bind(work, asked);
  // What is asked of a guess's score is how the real model stands against it.
  const isRival = (trial: Trial): boolean =>
    !isDummy(trial) && !trial.folds === !own.trial.folds && trial.rows === own.trial.rows;
  const quantity = {
    ...own,
    trial: (isDummy(own.trial) && bound.trials.findLast(isRival)) || own.trial
  };
  const scored = scoredOf(work, quantity);
  const value = await work.value(bound.snapshot, {
    title: check.title,
    code: `${scored.setup}\n\n${check.code(scored)}`
  });
  const { summary, doubt } = check.read(value, scored);
  const { cellId } = quantity.trial;
  return {
    summary,
    doubts: doubt ? [fact(doubt, { cellId })] : [],
    evidence: evidenceOf(quantity.trial),
    cellIds: [cellId]
  };
}
