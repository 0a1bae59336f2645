import type { Flow, Lesson } from '../../../dataflow/flow';
import {
  keyOf,
  pathOf,
  shareSource,
  sideOf,
  splitBetween,
  touches
} from '../../../dataflow/flow/rows';
import { count, list, quote } from '../../../summary/words';
import { groupBy } from '../../../trace/groups';
import { fact } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import type { Subject } from '../../subject';
import { spotOf } from '../evaluation/places';
import { distinctLines, type Look, looksOf, sourceOf } from './looks';
import { measuredOf } from './measured';

interface Leak {
  readonly place: Lesson['place'];
  readonly lesson: Lesson;
  readonly look: Look;
  /** Whether it was learnt from the held-out rows alone, and so never reached training. */
  readonly apart: boolean;
  readonly usesTarget: boolean;
}

/** What a lesson is, for a reader who cannot read code. */
const NAMES: readonly (readonly [RegExp, string])[] = [
  [/Imputer|KNN|MICE|Regress|Classifier/, 'The filling of missing values'],
  [/Scaler|scal|zscore|[nN]ormaliz|whiten/, 'The scaling'],
  [/Vectorizer|Tokenizer|Tfidf|2Vec|FastText/, 'The vocabulary'],
  [/PCA|SVD|NMF|ICA|TSNE|UMAP|Discriminant/, 'The condensing of the columns'],
  [/cut$|Discretizer/, 'The banding'],
  [/Encoder/, 'The coding of the categories'],
  [/KMeans|Clustering|Mixture/, 'The grouping of similar rows'],
  [/^(nan)?(mean|average)$/, 'An average'],
  [/median/, 'A median'],
  [/^(mode|value_counts|most_common)$/, 'A count of the commonest values']
];

function nameOf({ kind, by }: Lesson): string {
  if (kind === 'selection') return 'The choice of columns';
  const name = NAMES.find(([pattern]) => pattern.test(by))?.[1];
  return name ?? (kind === 'transformer' ? 'A preparation step' : 'A statistic');
}

export function usesTarget(lesson: Lesson, { fit }: Look): boolean {
  const target = fit.y?.columns?.rest === false ? fit.y.columns.named : [];
  const averages = lesson.kind === 'groups' && lesson.columns.some(name => target.includes(name));
  return fit.x.lessons.includes(lesson) && (lesson.supervised || averages);
}

const lessonsOf = ({ fit, lessons }: Look): Set<Lesson> =>
  new Set([...fit.x.lessons, ...(fit.y?.lessons ?? []), ...lessons]);

/** The test rows of models that are not seen to meet them: a leak reaches their training anyway. */
function untried({ fits }: Flow, looks: readonly Look[]): Look[] {
  const tried = new Set(looks.map(look => sourceOf(look.fit)));
  return fits.flatMap(fit => {
    const step = pathOf(fit.x.rows.parts[0]!).find(({ split }) => split!.by === 'train_test_split');
    if (!step || step.side !== 0 || fit.baseline || tried.has(sourceOf(fit))) return [];
    const rows = sideOf({ parts: [step.parent!] }, step.split!, 1);
    return { place: fit.place, fit, rows, lessons: [], heldOut: true, labelled: true };
  });
}

function leaksOf(subject: Subject): Leak[] {
  const looks = looksOf(subject.flow).filter(look => look.heldOut && !look.fit.baseline);
  // Rows whose origin was lost may be the very rows that were learnt from, and so clear nothing.
  const tests = looks.filter(
    ({ evaluation, fit, rows }) =>
      !evaluation?.repeated &&
      (shareSource(fit.x.rows, rows) || rows.parts.some(part => part.source.stored))
  );
  const testsBySource = new Map(
    [...groupBy(tests, look => sourceOf(look.fit))].map(([source, group]) => [
      source,
      [...groupBy(group, look => keyOf(look.rows)).values()].map(same => same.at(-1)!).slice(-20)
    ])
  );
  const leaks = new Map<Lesson, Leak>();
  for (const look of [...looks, ...untried(subject.flow, looks)]) {
    for (const lesson of lessonsOf(look)) {
      if (leaks.has(lesson) || !touches(lesson.rows, look.rows)) continue;
      const apart = !touches(lesson.rows, look.fit.x.rows);
      if (apart && !look.labelled) continue;
      // Only validation is flattered, if rows that the lesson never saw give the final score.
      const clean = testsBySource
        .get(sourceOf(look.fit))
        ?.some(
          test =>
            (test.labelled || look.evaluation?.crossValidated) &&
            !touches(lesson.rows, test.rows) &&
            !touches(test.rows, look.rows)
        );
      if (clean && !apart) continue;
      if (measuredOf(subject).trainingOnly(lesson)) continue;
      leaks.set(lesson, {
        place: lesson.place,
        lesson,
        look,
        apart,
        usesTarget: usesTarget(lesson, look)
      });
    }
  }
  return [...leaks.values()].sort((a, b) => a.place.step - b.place.step);
}

function alarmOf(subject: Subject, leaks: readonly Leak[]): Alarm {
  const lines = distinctLines(leaks);
  const first = leaks.find(leak => leak.usesTarget) ?? leaks[0]!;
  const { lesson, look, apart } = first;
  const rows = measuredOf(subject).fitAt(lesson.place, lesson.by)?.rows;
  const from = rows === undefined ? 'rows' : count(rows, 'row');
  const columns =
    lesson.kind !== 'selection' && lesson.columns.length > 0
      ? ` of ${list(lesson.columns.map(quote), 3)}`
      : '';
  const what = `${nameOf(lesson)}${columns}`;
  const others = lines.length > 1 ? `, as in ${count(lines.length - 1, 'other step')}` : '';
  const split = splitBetween(look.fit.x.rows, look.rows);
  return {
    severity: first.usesTarget ? 'high' : 'medium',
    cellId: lesson.place.cellId,
    line: lesson.place.line,
    message: apart
      ? `${what} is worked out afresh from the test rows${others}, so the test does not show how the model would do on new data.`
      : `${what} is worked out from ${from} that include the test rows${first.usesTarget ? ' and their answers' : ''}${others}, so the model may look better than it is.`,
    evidence: [
      ...lines.slice(0, 5).map(leak => fact(`${nameOf(leak.lesson)} is learnt here.`, leak.place)),
      ...(split ? [fact('The test rows are set aside here.', split.place)] : []),
      fact('The model is trained here.', look.fit.place)
    ],
    repairs: [
      apart
        ? 'Reuse what was learnt from the training rows, and only apply it to the test rows.'
        : 'Split first, learn this from the training rows only, and then apply it to the test rows.',
      'Put the step and the model in one pipeline, which does so in every split.'
    ],
    fault: { kind: 'early-fit', lessons: lines.map(leak => spotOf(leak.place)), apart }
  };
}

export const preprocessingLeakage: Rule = {
  id: 'preprocessing-leakage',
  title: 'Preparation saw the test rows',
  severities: ['medium', 'high'],
  sources: ['code', 'run'],
  why: 'Test rows stand in for data that the model has never met. If they help to set an average, a scale, a vocabulary or the choice of columns, the model has had a glimpse of them, and its score can be better than it will be in use. The harm is greatest when the step also sees the answers.',
  firesWhen:
    'Something learnt from rows that include the held-out ones, such as a scaler, an imputer, a mean or median fill, a vectoriser, PCA, feature selection or target encoding, reaches training or evaluation. It is high if the step uses the target.',
  quietWhen:
    'The step works row by row or only lists categories, as `get_dummies` and `LabelEncoder` do, or only validation folds are affected and a clean test set exists.',
  examples: {
    fires: {
      notebook: `# %%
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

df = pd.read_csv("customers.csv")
X = StandardScaler().fit_transform(df.drop(columns="churn"))
X_train, X_test, y_train, y_test = train_test_split(X, df["churn"])
LogisticRegression().fit(X_train, y_train).score(X_test, y_test)`
    },
    quiet: {
      notebook: `# %%
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

df = pd.read_csv("customers.csv")
X_train, X_test, y_train, y_test = train_test_split(df.drop(columns="churn"), df["churn"])
model = make_pipeline(StandardScaler(), LogisticRegression())
model.fit(X_train, y_train).score(X_test, y_test)`
    }
  },
  check(subject) {
    // All that is learnt too early from one data set has one cause: the split comes too late.
    const bySource = groupBy(leaksOf(subject), leak => sourceOf(leak.look.fit));
    return [...bySource.values()]
      .flatMap(leaks => [...groupBy(leaks, leak => leak.apart).values()])
      .map(leaks => alarmOf(subject, leaks));
  }
};
