import type { Fit } from '../../../dataflow/flow';
import {
  isLost,
  keyOf,
  overlaps,
  pathOf,
  splitBetween,
  touches,
  within
} from '../../../dataflow/flow/rows';
import { groupBy } from '../../../trace/groups';
import { fact } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import { distinctLines, type Look, looksOf, sourceOf } from './looks';

/** The latest sets of rows of one data set that are compared with each other. */
const MAX_SETS = 60;

const REPEATS = {
  folds: 'Cross-validation scores held-out rows with model after model',
  search: 'A search tries many settings on held-out rows',
  epochs: 'The same held-out rows are scored after every round of training'
};

/** A target and its logarithm are one target. Its values a day and a week ahead are two. */
function targetOf({ y }: Fit): string | undefined {
  if (y?.columns?.rest !== false) return undefined;
  const { named, derived, shift } = y.columns;
  return named
    .flatMap(name => [derived.get(name)?.from ?? name, shift ?? derived.get(name)?.shift])
    .join();
}

/** Folds around a whole search are nested cross-validation, in which they choose nothing. */
const isNested = ({ evaluation, fit }: Look): boolean =>
  fit.tuned && !!evaluation?.crossValidated && evaluation.repeated !== 'search';

function modelOf(look: Look): unknown {
  const { evaluation, fit } = look;
  const { cellId, line } = fit.place.caller;
  // A loop over the outer folds makes the same search anew in each round.
  if (isNested(look) && !evaluation!.repeated) return [cellId, line, fit.model].join();
  return evaluation?.blend ?? fit;
}

function sameTarget(a: Fit, b: Fit): boolean {
  const [one, other] = [targetOf(a), targetOf(b)];
  return one === undefined || other === undefined || one === other;
}

/** The two ends of an interval, or an end and its middle, are no candidates for one job. */
const rivals = (a: Look, b: Look): boolean =>
  modelOf(a) !== modelOf(b) && sameTarget(a.fit, b.fit) && a.fit.quantile === b.fit.quantile;

/** A model of shuffled answers is a baseline that shows what chance scores. */
const isControl = ({ x, y }: Fit): boolean =>
  !!y?.rows.shuffled && !x.rows.shuffled && keyOf(x.rows) === keyOf(y.rows);

/** A sum of the models of several targets, such as the parts of a total, is no rival of its parts. */
function withoutTotals(looks: readonly Look[]): Look[] {
  const blends = groupBy(looks, look => look.evaluation?.blend);
  return looks.map(look => {
    const { evaluation, fit } = look;
    const isTotal =
      evaluation?.blend && blends.get(evaluation.blend)!.some(part => !sameTarget(part.fit, fit));
    return isTotal ? { ...look, evaluation: { ...evaluation, blend: undefined } } : look;
  });
}

/** Predictions that are only shown give no score to choose by. */
const isScored = (look: Look): boolean => !!look.evaluation || (look.labelled && !!look.compared);

/** Whether the rows may be a test, unlike a grid for a plot or an example typed in. */
function mayBeTest({ heldOut, labelled, rows, written, fit }: Look): boolean {
  if (heldOut)
    return labelled || !!written || isLost(rows) || rows.parts.some(part => part.source.stored);
  // Rows that are picked by hand and submitted are hardly training rows, whatever they seem to be.
  const picked = rows.parts.flatMap(pathOf).every(({ split }) => !split!.random);
  return !!written && picked && !within(fit.x.rows, rows);
}

function isRepeated(look: Look): boolean {
  const { evaluation } = look;
  return !!evaluation && !isNested(look) && (!!evaluation.repeated || evaluation.crossValidated);
}

/** The first look at which rows have served more than one model. */
function firstReuse(looks: readonly Look[]): Look | undefined {
  const firsts = new Map<string, Look>();
  return looks.find(look => {
    if (isRepeated(look) || [...firsts.values()].some(first => rivals(first, look))) return true;
    firsts.set([targetOf(look.fit), look.fit.quantile].join(), look);
    return false;
  });
}

/** Whether rows without answers, such as a competition's, are kept for one model or one blend. */
function keptForOne(all: readonly Look[]): boolean {
  // Only what is submitted can be scored, and what goes into one file is one entry.
  const files = new Set(all.flatMap(look => look.written ?? []));
  if (files.size === 1) return true;
  const looks = files.size > 0 ? all.filter(look => look.written) : all;
  const alone = looks.filter(look => !look.blended);
  // The models of one kind that one line runs are those of the folds or groups, and no candidates.
  const kinds = groupBy(alone, ({ place: { cellId, line, caller }, fit }) =>
    [cellId, line, caller.cellId, caller.line, fit.model].join()
  );
  return alone.length < looks.length || !firstReuse([...kinds.values()].map(([first]) => first!));
}

interface Reuse {
  readonly reuse: Look;
  readonly scored: readonly Look[];
}

/** Whether a test's model may be the final form of one that was tried. */
function follows(final: Look, { fit: tried }: Look): boolean {
  const { rows } = final.fit.x;
  if (sourceOf(final.fit) === sourceOf(tried)) {
    // Each fold is trained on in its turn.
    return touches(rows, tried.x.rows) || !!splitBetween(tried.x.rows, rows)?.folds;
  }
  // A test file is there for the whole task, whichever table its model trains on.
  const shared = !final.labelled || isLost(rows);
  return shared && final.place.step > tried.place.step && sameTarget(final.fit, tried);
}

/** Sorts the held-out rows of one data set into those that are reused and the final tests. */
function usesOf(looks: readonly Look[]): { reuses: Reuse[]; finals: Look[] } {
  const sets = [...groupBy(looks, look => keyOf(look.rows)).values()].slice(-MAX_SETS);
  const reuses: Reuse[] = [];
  const finals: Look[] = [];
  for (const set of sets) {
    const { rows, heldOut } = set[0]!;
    // Rows without answers were not scored, even if nothing shows them apart from scored ones.
    const unanswered = set.every(look => !isScored(look) && (look.written ?? !look.labelled));
    const meets = unanswered ? overlaps : touches;
    const near =
      unanswered && !heldOut ? set : sets.filter(([other]) => meets(other!.rows, rows)).flat();
    const scored = near.filter(isScored).sort((a, b) => a.place.step - b.place.step);
    const reuse = firstReuse(scored);
    if (reuse) reuses.push({ reuse, scored });
    // The rows left out of a forest's trees are training rows of the forest.
    else if (set[0]!.evaluation?.metric === 'oob_score') continue;
    else if (scored.length > 0 || keptForOne(near.filter(look => overlaps(look.rows, rows))))
      finals.push(set.at(-1)!);
  }
  return { reuses, finals };
}

function alarmsOf(reuses: readonly Reuse[], finals: readonly Look[]): Alarm[] {
  // The rows that were scored last are the ones that should have been the final test.
  const last = reuses
    .filter(({ reuse }) => !finals.some(final => follows(final, reuse)))
    .sort((a, b) => a.scored.at(-1)!.place.step - b.scored.at(-1)!.place.step)
    .at(-1);
  if (!last) return [];
  const { reuse, scored } = last;
  const repeated = reuse.evaluation?.repeated ?? (isRepeated(reuse) ? 'folds' : undefined);
  const how = repeated ? REPEATS[repeated] : 'Several models are scored on the same held-out rows';
  return [
    {
      severity: 'medium',
      cellId: reuse.place.cellId,
      line: reuse.place.line,
      message: `${how}, and no final test on other rows follows, so the best score is likely to be too good.`,
      evidence: distinctLines(scored)
        .slice(0, 6)
        .map(({ place }) => fact('The held-out rows are used here.', place)),
      repairs: [
        'Set a test set aside first, compare and tune on the other rows, and score only the chosen model on it.',
        'If there are too few rows for that, wrap the whole comparison in an outer cross-validation.'
      ]
    }
  ];
}

const COMPARISON = `# %%
import pandas as pd
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier

df = pd.read_csv("customers.csv")
X_train, X_test, y_train, y_test = train_test_split(df.drop(columns="churn"), df["churn"])
scores = {}
for k in range(1, 20):
    model = KNeighborsClassifier(k)
`;

export const testSetReuse: Rule = {
  id: 'test-set-reuse',
  title: 'No final test is left',
  severities: ['medium'],
  sources: ['code'],
  why: 'When many models or settings are tried on the same rows, the winner is partly the one that was lucky on those rows. Only rows that played no part in the choice show how well it really does.',
  firesWhen:
    'Held-out rows are scored more than once by separately trained models (compared candidates, a tuning loop, cross-validation, a search, validation after each epoch), and no held-out rows remain that only one final model is scored on.',
  quietWhen:
    'Such a final, independent test exists, one model is scored once with several metrics, or cross-validation is nested around the search. A constant baseline, a control on shuffled answers, or a model of another quantile or horizon never counts as a second model. A test file without answers, as in a competition, is a final test if one model or one blend predicts it, or is the only one to be saved. Predictions that are only shown are no score.',
  examples: {
    fires: {
      notebook: `${COMPARISON}    scores[k] = model.fit(X_train, y_train).score(X_test, y_test)
max(scores.values())`
    },
    quiet: {
      notebook: `${COMPARISON}    scores[k] = cross_val_score(model, X_train, y_train).mean()
best = KNeighborsClassifier(max(scores, key=scores.get))
best.fit(X_train, y_train).score(X_test, y_test)`
    }
  },
  check({ flow, runs }) {
    // The final test of an analysis that is under way is still to come.
    if (runs.some(({ state }) => state.status === 'running' || state.status === 'waiting'))
      return [];
    // A search that was fitted on its own test rows has one fault, which is the overlap.
    const spoilt = new Set(
      looksOf(flow)
        .filter(
          ({ heldOut, evaluation, rows }) => !heldOut && evaluation && rows.parts[0]!.side === 1
        )
        .map(({ fit }) => fit.estimator)
    );
    // Nested folds have tested the search itself, also where it is then run on all rows.
    const nested = groupBy(looksOf(flow).filter(isNested), look => sourceOf(look.fit));
    const isSettled = ({ fit }: Look): boolean =>
      spoilt.has(fit.estimator) ||
      !!nested.get(sourceOf(fit))?.some(outer => outer.fit.model === fit.model);
    const looks = withoutTotals(looksOf(flow)).filter(
      look =>
        mayBeTest(look) &&
        (look.fit.used || !look.labelled) &&
        !look.fit.baseline &&
        !isControl(look.fit) &&
        !(look.evaluation?.repeated === 'search' && isSettled(look))
    );
    const uses = [...groupBy(looks, look => sourceOf(look.fit)).values()].map(usesOf);
    const finals = uses.flatMap(use => use.finals);
    return uses.flatMap(({ reuses }) => alarmsOf(reuses, finals));
  }
};
