import type { TranslationBundle } from '@jupyterlab/translation';
import { amount, percent } from '../../agent/analyst/words';
import type { FlowPart, FlowStep, Headline } from '../../run/overview';
import type { Scale } from '../../run/overview/measure';
import { capitalise, list, quote } from '../../summary/words';

/** All that the pictures need of a translator. */
export type Words = Pick<TranslationBundle, '__' | '_n'>;

/** Shares and errors as the cards give them. */
export function scoreText({ measure, better }: Scale, value: number): string {
  if (measure === 'accuracy' || measure === 'balanced_accuracy') return percent(value);
  const isPlain = better === 'higher' && Math.abs(value) < 100;
  return (isPlain ? value.toFixed(3) : amount(value)).replace(/^-(?=[0.]*$)/, '').replace('-', '−');
}

/** In whole percents, unless that would make it look perfect or the same as the other. */
function share(value: number, other: number): string {
  const whole = Math.round(100 * value);
  const isBlurred = whole === Math.round(100 * other) || whole === 100 || whole === 0;
  if (!isBlurred) return `${whole}%`;
  return percent(value < 1 ? Math.min(value, 0.999) : value);
}

export function leadText(trans: Words, { lead }: Headline): string {
  switch (lead) {
    case 'clear':
      return trans.__('Better than a naive guess');
    case 'ahead':
      return trans.__('Ahead of a naive guess in this test');
    case 'unclear':
      return trans.__('Not clearly better than a naive guess');
    case 'none':
      return trans.__('No better than a naive guess');
    default:
      return trans.__('Result');
  }
}

/** The score in words that need no statistics, where its measure has such words. */
export function resultText(trans: Words, headline: Headline): string {
  const { measure, label, score, guess, target } = headline;
  const shares = [share(score, guess), share(guess, score)] as const;
  const scores = [scoreText(headline, score), scoreText(headline, guess)] as const;
  const name = target ? quote(target) : trans.__('the outcome');
  if (measure === 'accuracy')
    return trans.__('Right in %1 of the test cases, against %2 for the guess.', ...shares);
  if (measure === 'roc_auc') {
    return trans.__(
      'Shown two cases that differ in %3, it tells which is which %1 of the time, against %2 for the guess.',
      ...shares,
      name
    );
  }
  if (measure === 'mae')
    return trans.__('Off by %1 on average, against %2 for the guess.', ...scores);
  if (measure === 'rmse')
    return trans.__('Its usual miss (RMSE) is %1, against %2 for the guess.', ...scores);
  if ((measure === 'r2' || measure === 'r2_log') && score > 0) {
    const what = measure === 'r2' ? name : trans.__('%1 on a log scale', name);
    return guess > 0.0005
      ? trans.__(
          'Explains %1 of the variation in %2, against %3 for the guess.',
          shares[0],
          what,
          shares[1]
        )
      : trans.__('Explains %1 of the variation in %2. The guess explains none.', shares[0], what);
  }
  return trans.__('%1 is %2, against %3 for the guess.', capitalise(label), ...scores);
}

export function stepName(trans: Words, { kind, names }: FlowStep): string {
  const named = list(names, 3);
  switch (kind) {
    case 'read':
      return trans.__('Read from %1', named);
    case 'made':
      return trans.__('The table %1', quote(named));
    case 'gaps':
      return trans.__('Rows with missing values removed');
    case 'duplicates':
      return trans.__('Repeated rows removed');
    case 'removed':
      return trans.__('Rows left out');
    case 'sampled':
      return trans.__('A sample taken');
    case 'added':
      return trans.__('Rows added');
    case 'joined':
      return named ? trans.__('Joined with %1', named) : trans.__('Joined with another table');
    case 'stacked':
      return named ? trans.__('Rows of %1 added', named) : trans.__('Tables put together');
    case 'grouped':
      return trans.__('Summed up into one row for each group');
    case 'reshaped':
      return trans.__('Rearranged into other rows');
  }
}

/** What a step did to the number of rows. Empty if it lost and gained none. */
export function changeText(
  trans: Words,
  { rows, lost, gained }: Pick<FlowStep, 'rows' | 'lost' | 'gained'>
): string {
  const before = rows + lost - gained;
  return [
    // Rows that were added may be among the lost, which can then be more than there were.
    lost > before && trans.__('%1 lost', amount(lost)),
    lost > 0 && lost <= before && trans.__('%1 lost (%2)', amount(lost), share(lost / before, -1)),
    gained > 0 && trans.__('%1 added', amount(gained))
  ]
    .filter(Boolean)
    .join(', ');
}

export function partName(trans: Words, role: FlowPart['role']): string {
  return {
    train: trans.__('training'),
    validation: trans.__('validation'),
    test: trans.__('test'),
    unused: trans.__('not used')
  }[role];
}
