import type { Fit, Place } from '../../../dataflow/flow';
import { keyOf, pathOf, relate, splitBetween, within } from '../../../dataflow/flow/rows';
import { count } from '../../../summary/words';
import { groupBy } from '../../../trace/groups';
import { fact } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import type { Subject } from '../../subject';
import { cellAt } from '../evaluation/places';
import { distinctLines, type Look, looksOf, sourceOf } from './looks';
import { type MeasuredUse, measuredOf } from './measured';
import { scoresBeforeLearning } from './stream';

interface Overlap {
  /** `copies`: rows were copied before the split. `early`: it was fitted on the test rows too. */
  readonly cause: 'copies' | 'early' | 'training';
  /** The line that would have to change. */
  readonly place: Place;
  readonly look: Look;
}

const REPAIRS: Readonly<Record<Overlap['cause'], readonly string[]>> = {
  copies: [
    'Split first, and add copies to the training rows only.',
    'Give the rare class more weight in the model instead of copying its rows.'
  ],
  early: ['Train the model on the training rows only, after the split.'],
  training: [
    'Set some rows aside before training, and score the model on those.',
    'Score the model by cross-validation, and keep some rows for a final test.'
  ]
};

/** Far more rows match the training rows than would in a clean split. */
const seenBefore = ({ overlap }: MeasuredUse): boolean => overlap.seen - overlap.chance > 0.2;

/** Code that gathers rows may be a split in itself, unless the rows were split as well. */
function isSure({ fit, rows }: Look): boolean {
  const gathered = rows.gathered ?? fit.x.rows.gathered;
  const split = rows.parts.flatMap(pathOf).some(({ split }) => split!.random);
  return !gathered || split || keyOf(rows) === keyOf(fit.x.rows);
}

function overlapOf(look: Look): Overlap {
  const { fit, rows } = look;
  const copied = fit.x.rows.copied;
  const relation = relate(fit.x.rows, rows);
  if (copied && relation === 'copies') return { cause: 'copies', place: copied, look };
  const isTest = rows.parts.every(part => part.side) && !within(fit.x.rows, rows);
  // Positions that were drawn for the training rows alone are their side of the split.
  const { taken } = fit.x.rows;
  return isTest
    ? { cause: 'early', place: taken && taken !== rows.taken ? taken : fit.place, look }
    : { cause: 'training', place: look.place, look };
}

/** How well the other inputs explain one input is meant to be measured on the same rows. */
function isInflationFactor(subject: Subject, { place }: Look): boolean {
  const { source } = cellAt(subject, place);
  return /(?<![a-z])vif|inflation/i.test(source) && /\b1\.?0? *\/ *\(1\.?0? *-/.test(source);
}

function overlapsOf(subject: Subject): Overlap[] {
  const looks = looksOf(subject.flow).filter(look => !look.fit.baseline);
  const clean = looks.filter(look => look.heldOut && look.labelled && !look.unread);
  const cleanFits = new Set(clean.map(look => look.fit));
  const cleanByObject = groupBy(clean, look => look.fit.estimator);
  const tested = groupBy(
    clean.filter(look => !look.evaluation?.repeated),
    look => sourceOf(look.fit)
  );

  function excused({ cause, look }: Overlap, fit: Fit): boolean {
    const scores = measuredOf(subject)
      .usesOf(fit)
      .filter(use => use.scored);
    if (cause !== 'copies' && scores.some(use => use.overlap.seen < 0.02)) return true;
    if (cause === 'training' && isInflationFactor(subject, look)) return true;
    if (cause !== 'copies' && scoresBeforeLearning(subject, look.place)) return true;
    // Folds of copied rows only guide the choice, if the choice is then tested on other rows.
    if (look.evaluation?.crossValidated) return tested.has(sourceOf(fit));
    const honest = cleanByObject.get(fit.estimator) ?? [];
    // Copies among a network's validation rows do not spoil its test after further training.
    if (look.evaluation?.repeated === 'epochs' && honest.some(other => !other.evaluation?.repeated))
      return true;
    // The same model, refitted on all rows after an honest score, may show its training score.
    // So may a network in mid-training, whose later rounds are fitted by the same line.
    const sameLine = ({ cellId, line }: Place): boolean =>
      cellId === fit.place.cellId && line === fit.place.line;
    return (
      cause === 'training' &&
      honest.some(
        other =>
          !!other.evaluation?.crossValidated ||
          other.evaluation?.metric === 'oob_score' ||
          other.place.step < fit.place.step ||
          sameLine(other.fit.place)
      )
    );
  }

  return [...groupBy(looks, look => look.fit)].flatMap(([fit, own]) => {
    if (cleanFits.has(fit)) return [];
    const found = own
      .filter(look => !look.heldOut && isSure(look))
      .map(overlapOf)
      .filter(({ cause, look }) => look.evaluation ?? cause === 'copies');
    const worst = found.find(({ cause }) => cause !== 'training') ?? found[0];
    return worst && !excused(worst, fit) ? [worst] : [];
  });
}

const shareOf = (use: MeasuredUse): string =>
  `${Math.round(use.overlap.seen * 100)}% of the ${count(use.rows, 'scored row')}`;

function alarmOf(subject: Subject, overlaps: readonly Overlap[]): Alarm {
  const [{ cause, place, look }] = overlaps as [Overlap];
  const looks = distinctLines(overlaps.map(overlap => overlap.look));
  const use = measuredOf(subject)
    .usesOf(look.fit)
    .find(use => use.scored && use.overlap.seen > 0);
  const measured = use ? ` (${shareOf(use)} match a training row)` : '';
  const several = distinctLines(overlaps.map(overlap => overlap.look.fit)).length > 1;
  const models = several ? 'Several models are' : 'The model is';
  const split = splitBetween(look.fit.x.rows, look.rows) ?? look.rows.parts[0]?.split;
  const messages = {
    copies: `Rows are copied before the test rows are set aside, so the model is tested on copies of rows that it trained on${measured} and its score is too good.`,
    early: `${models} trained on rows that include the test rows${measured}, so the test score is too good.`,
    training: `${models} scored only on rows used for training${measured}, which says little about new data.`
  };
  return {
    severity: 'high',
    cellId: place.cellId,
    line: place.line,
    message: messages[cause],
    evidence: [
      ...(cause === 'copies' ? [fact('Rows are copied here.', place)] : []),
      ...(split && cause !== 'training' ? [fact('The rows are split here.', split.place)] : []),
      fact('The model is trained here.', look.fit.place),
      ...looks.slice(0, 5).map(({ place }) => fact('Rows seen in training are scored here.', place))
    ],
    repairs: REPAIRS[cause]
  };
}

/** Overlaps that the code does not show, such as two files with rows in common. */
function measuredAlarms(subject: Subject, found: readonly Overlap[]): Alarm[] {
  const measured = measuredOf(subject);
  const explained = new Set(found.map(({ look }) => measured.fitAt(look.fit.place)?.fit));
  // A training score that the code shows has been judged already, with what stands beside it.
  const shown = new Set(
    looksOf(subject.flow)
      .filter(look => !look.heldOut)
      .map(look => measured.fitAt(look.fit.place)?.fit)
  );
  const [first, ...others] = [...measured.uses].flatMap(([fit, uses]) => {
    const scores = uses.filter(use => use.scored && !use.estimator.startsWith('Dummy'));
    const unseen = uses.some(use => !seenBefore(use));
    return explained.has(fit) || shown.has(fit) || unseen ? [] : scores.slice(0, 1);
  });
  if (!first) return [];
  return [
    {
      severity: 'high',
      cellId: first.cellId,
      line: first.line,
      message: `The model trained on ${shareOf(first)}, so its score is too good.`,
      evidence: [first, ...others.slice(0, 4)].map(use =>
        fact(`${shareOf(use)} match a training row.`, use)
      ),
      repairs: [
        'Remove the rows that appear twice, then split, and score only rows kept out of training.'
      ]
    }
  ];
}

export const trainTestOverlap: Rule = {
  id: 'train-test-overlap',
  title: 'Scored on rows it trained on',
  severities: ['high'],
  sources: ['code', 'run'],
  why: 'A model can memorise the rows that it trained on. Scoring it on those rows, or on copies of them, is like setting an exam whose answers were handed out: the score says little about how it will do on new data.',
  firesWhen:
    'Every evaluation of some model uses rows that it trained on: it is scored on its training data only, it was fitted before the split, or rows were oversampled or duplicated before the split.',
  quietWhen:
    'A training score stands beside a clean held-out score, each batch of a stream is scored before it is learnt, the model is a clustering, or the score is a variance inflation factor.',
  examples: {
    fires: {
      notebook: `# %%
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

df = pd.read_csv("customers.csv")
X, y = df.drop(columns="churn"), df["churn"]
model = RandomForestClassifier().fit(X, y)
model.score(X, y)`
    },
    quiet: {
      notebook: `# %%
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

df = pd.read_csv("customers.csv")
X_train, X_test, y_train, y_test = train_test_split(df.drop(columns="churn"), df["churn"])
model = RandomForestClassifier().fit(X_train, y_train)
model.score(X_train, y_train), model.score(X_test, y_test)`
    }
  },
  check(subject) {
    const overlaps = overlapsOf(subject);
    const causes = [...groupBy(overlaps, ({ look }) => sourceOf(look.fit)).values()].flatMap(
      group => [...groupBy(group, ({ cause }) => cause).values()]
    );
    return [...causes.map(group => alarmOf(subject, group)), ...measuredAlarms(subject, overlaps)];
  }
};
