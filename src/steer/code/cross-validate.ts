import type { Evaluation } from '../../dataflow/flow';
import { splitBetween } from '../../dataflow/flow/rows';
import { cellAt } from '../../monitor/rules/evaluation/places';
import { calledName, codeOf, enclosing, receiverOf, sitesOf } from '../../monitor/rules/walk';
import type { Subject } from '../../monitor/subject';
import { METRICS } from '../../summary/estimators';
import { type Case, linesAfter, linesBefore, quoted, refuse, type Rewrite } from './patch';
import { callsIn, freshName, lineAt } from './program';

/** The libraries whose models scikit-learn can copy and train again. */
const COPYABLE = /^(sklearn|imblearn)\.|^(xgboost\.XGB|lightgbm\.LGBM)/;
const SCORES = /^(r2|accuracy|balanced_accuracy|roc_auc|f1|precision|recall)_score$/;
const ERRORS = /^(root_)?mean_(squared|absolute)_error$/;

/** The notebook's own measure, unless it sets options that the folds would not have. */
function scoringOf(subject: Subject, { metric, place }: Evaluation): string | undefined {
  const call = sitesOf(cellAt(subject, place).module, 'call').find(
    ({ node }) => node.line === place.line && calledName(node) === metric
  )?.node;
  if (call?.args.length !== 2 || call.keywords.length > 0) return undefined;
  return ERRORS.test(metric) ? `neg_${metric}` : SCORES.exec(metric)?.[1];
}

/** Scores copies of the model on parts of the training rows. The model and the test stay as they are. */
export function crossValidate({ subject, fault }: Case<'single-split'>): Rewrite {
  const evaluation =
    subject.flow.evaluations.find(
      ({ place, fit, heldOut }) =>
        heldOut &&
        !fit.baseline &&
        place.cellId === fault.evaluation.cellId &&
        place.line === fault.evaluation.line
    ) ?? refuse();
  const { place, x } = evaluation.fit;
  const split = splitBetween(x.rows, evaluation.rows) ?? refuse();
  const isInOrder = !split.random && /^(train_test_split|slice)$/.test(split.by);
  // Folds would be flattered by copied rows, by parted groups, and by a step that saw all the answers.
  if (x.rows.resampled || x.rows.copied || x.lessons.some(({ supervised }) => supervised)) refuse();
  if (
    split.grouped ||
    !(isInOrder || (split.random && /^(train_test_split|sample)$/.test(split.by)))
  )
    refuse();

  const line = lineAt(subject, place);
  const { cell } = line;
  const site = callsIn(line, /^fit$/).find(({ node }) => node.line === place.line) ?? refuse();
  const { args, keywords } = site.node;
  const classes = cellAt(subject, place.caller).facts.operations.find(
    ({ node }) => node === site.node
  )?.subject?.classes;
  if (!classes?.length || !classes.every(name => COPYABLE.test(name))) refuse();
  if (args.length !== 2 || keywords.length > 0 || enclosing(site, 'comprehension', 'lambda'))
    refuse();

  const statement = enclosing(site, 'assign', 'expression')?.node ?? refuse();
  const given = [receiverOf(site.node)!, ...args].map(node => codeOf(cell.module, node));
  const scoring = scoringOf(subject, evaluation);
  const options = [
    isInOrder ? 'cv=TimeSeriesSplit(5)' : 'cv=5',
    ...(scoring ? [`scoring=${quoted(cell, scoring)}`] : [])
  ];
  const scores = freshName(subject, 'fold_scores');
  const label = (scoring && METRICS.get(evaluation.metric)) ?? 'score';
  const lines = [
    `${scores} = ${scoring?.startsWith('neg_') ? '-' : ''}cross_val_score(${[...given, ...options].join(', ')})`,
    `print(f"Cross-validated ${label}: {${scores}.mean():.3f} ± {${scores}.std():.3f}")`
  ];
  const imports = `from sklearn.model_selection import ${isInOrder ? 'TimeSeriesSplit, ' : ''}cross_val_score`;
  const isTop = statement === line.statement;
  // A cell shows its last expression, which therefore stays last.
  const isShown = statement.kind === 'expression' && statement === cell.module.body.at(-1);
  const add = isShown ? linesBefore : linesAfter;
  return {
    title: 'Add cross-validation',
    detail: `Trains and scores the model five more times, each on a different part of the training rows${isInOrder ? ' and in their order' : ''}, and shows how far the scores spread. It does not use the test rows.`,
    patches: isTop
      ? [add(cell, statement, [imports, ...lines])]
      : [linesBefore(cell, line.statement, [imports]), linesAfter(cell, statement, lines)]
  };
}
