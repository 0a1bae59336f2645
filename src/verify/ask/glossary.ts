export interface Term {
  readonly name: string;
  /** How it is written, in a question or beside a printed number. */
  readonly pattern: RegExp;
  readonly meaning: string;
  /** Its key in `baseline_metrics.json`, and its function in scikit-learn. */
  readonly key?: string;
  readonly function?: string;
}

const term = (name: string, words: string, meaning: string, key?: string, fn?: string): Term => ({
  name,
  pattern: new RegExp(`(?<![\\p{L}\\d])(?:${words})(?![\\p{L}\\d])`, 'giu'),
  meaning,
  key,
  function: fn
});

/** A term comes before any whose words are part of its own. */
const TERMS: readonly Term[] = [
  term(
    'Adjusted R²',
    'adj(usted|\\.)? r(²|\\^?2| squared)',
    'is R² with a deduction for each column that the model uses, so that adding useless columns does not raise it.'
  ),
  term(
    'R²',
    'r(²|\\^?2| squared?)|coefficient of determination',
    'is the share of the ups and downs in the true values that the predictions account for. 1 is perfect, 0 is no better than always guessing the average, and below 0 is worse than that.',
    'r2',
    'r2_score'
  ),
  term(
    'RMSE',
    'rmse|root mean squared? error',
    'is the size of a typical miss, in the units of what is predicted. Large misses weigh more than small ones. Lower is better.',
    'rmse',
    'root_mean_squared_error'
  ),
  term(
    'MSE',
    'mse|(mean )?squared error',
    'is the average of the squared misses, so it is not in the units of what is predicted. Its square root, the RMSE, is easier to read. Lower is better.',
    'mse'
  ),
  term(
    'MAPE',
    'mape|(mean absolute )?percentage error',
    'is the average miss as a share of the true value: 0.1, or 10%, means that predictions are off by a tenth. It misleads when true values are near zero. Lower is better.',
    'mape',
    'mean_absolute_percentage_error'
  ),
  term(
    'MAE',
    'mae|mean absolute error|average error',
    'is how far a prediction is from the true value on average, in the units of what is predicted. Lower is better.',
    'mae',
    'mean_absolute_error'
  ),
  term(
    'Average precision',
    'average precision|pr auc|auprc',
    'says how well the real cases gather at the top when rows are ranked by the model. 1 is perfect, and guessing scores the share of rows that are real cases.',
    'average_precision',
    'average_precision_score'
  ),
  term(
    'ROC AUC',
    '(roc )?auc( roc)?|auroc|roc( curve)?|area under the (roc )?curve',
    'is how often the model ranks a real case above a row that is not one. 0.5 is a coin toss and 1 is perfect. It is not the share of correct predictions.',
    'roc_auc',
    'roc_auc_score'
  ),
  term(
    'Balanced accuracy',
    'balanced accuracy',
    'is the share of rows put in the right class, with each class counting equally however rare it is. With two classes, guessing scores 0.5.',
    'balanced_accuracy',
    'balanced_accuracy_score'
  ),
  term(
    'Accuracy',
    'accuracy',
    'is the share of rows put in the right class. It flatters when one class is rare: if 95 of 100 customers stay, always saying “stays” scores 95%.',
    'accuracy',
    'accuracy_score'
  ),
  term(
    'Precision',
    'precision',
    'is the share of the rows that the model flags which are real cases. High precision means few false alarms.',
    'precision',
    'precision_score'
  ),
  term(
    'Recall',
    'recall|sensitivity|true positive rate',
    'is the share of the real cases that the model flags. High recall means that few are missed.',
    'recall',
    'recall_score'
  ),
  term(
    'Specificity',
    'specificity',
    'is the share of the rows that are not real cases which the model rightly leaves alone.'
  ),
  term(
    'Macro F1',
    'macro f1|f1 macro',
    'is the F1 of each class, averaged so that rare classes count as much as common ones. 1 is perfect.',
    'f1_macro'
  ),
  term(
    'F1',
    'f1|f measure',
    'is high only if the model both finds most real cases and raises few false alarms. It runs from 0 to 1, and 1 is perfect.',
    'f1',
    'f1_score'
  ),
  term(
    'Log loss',
    'log ?loss|cross entropy',
    'judges the model’s probabilities, and punishes it most for being sure and wrong. Lower is better, and 0 is perfect. Always saying fifty-fifty scores 0.69.',
    'log_loss',
    'log_loss'
  ),
  term(
    'The Brier score',
    'brier',
    'is the average squared gap between the model’s probability and what happened. Lower is better, and always saying fifty-fifty scores 0.25.',
    'brier',
    'brier_score_loss'
  ),
  term(
    'A confusion matrix',
    'confusion matrix|false (positive|negative)s?',
    'counts the rows by their true class and their predicted one. A false positive is a false alarm, and a false negative is a real case that was missed.'
  ),
  term(
    'An interval',
    '(95 ?% )?(confidence |bootstrap )?intervals?|bootstrap(ping)?',
    'shows how much a score owes to the luck of which rows were tested. The true score probably lies inside it, so a wide one means an uncertain score.'
  ),
  term(
    'Cross-validation',
    'cross validat(ion|ed)|cv|(k )?folds?',
    'cuts the rows into several parts. The model learns from all but one and is scored on that one, in turn. The average is steadier than the score from a single split.'
  ),
  term(
    'A dummy',
    'dummy|naive guess',
    'is a stand-in that ignores the data and always guesses the average or the commonest class. A model is useful only as far as it beats the dummy.',
    'dummy'
  ),
  term(
    'A baseline',
    'baseline',
    'is a simple first model. Its score is the mark that anything more elaborate has to beat.'
  ),
  term(
    'The test rows',
    '(test|hold ?out|held out|train(ing)?) (set|rows|data|split)|train test split',
    'are set aside before the model learns from the other rows, the training rows. Only a score on the test rows shows how it does on cases that it has not seen.'
  ),
  term(
    'Overfitting',
    'overfit(ting|ted)?',
    'is learning the training rows by heart. The model then scores well on them and worse on new rows.'
  ),
  term(
    'Leakage',
    '(data |target )?leak(age)?',
    'is when a model learns from something that it would not know in real use, such as the test rows or the future. Its score is then too good to hold.'
  ),
  term(
    'A correlation',
    'correlation',
    'says how closely two columns move together, from -1 (opposite) through 0 (no straight-line link) to 1 (in step). It does not show that one causes the other.'
  ),
  term(
    'A p-value',
    'p value',
    'is how often chance alone would give a difference at least this large if there were no real one. It does not say how large or important the difference is.'
  ),
  term(
    'Feature importance',
    '(feature |permutation )?importances?',
    'says how much the model relies on each column. It does not show that the column causes the outcome.'
  ),
  term(
    'The standard deviation',
    'standard deviation|std',
    'is how far values typically lie from their average.'
  )
];

/** The terms that a text names, and the text without them. */
export function termsIn(text: string): { terms: Term[]; rest: string } {
  let rest = text.replace(/[-_\s]+/g, ' ');
  const terms = TERMS.filter(({ pattern }) => rest !== (rest = rest.replace(pattern, ' ')));
  return { terms, rest };
}
