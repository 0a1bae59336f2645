import type { Framing } from '../../trace/events';
import { METRICS } from './metrics';
import type { Plan } from './plan';
import { quote, quoteAll } from './words';

export function describeTask({ target }: Plan): string {
  const name = quote(target.name);
  if (target.labels) return `whether ${name} is ${quote(target.labels[1])}`;
  return target.task === 'regression' ? `the value of ${name}` : `the class of ${name}`;
}

export function describeMetric({ target }: Plan): string {
  const { label, meaning } = METRICS[target.metric];
  return `The score is ${label}, which is ${meaning}.`;
}

export function describeSplit({ split, target }: Plan): string {
  switch (split.kind) {
    case 'time':
      return `The latest rows by ${quote(split.time!)} are kept for the test, so the model is judged on a future that it has not seen.`;
    case 'group':
      return `All rows of one ${quote(split.group!)} stay on the same side of the test, so the model is judged on ones that it has not seen.`;
    case 'stratified':
      return `The test rows are drawn at random, with the same mix of ${quote(target.name)} as the rest.`;
    case 'random':
      return 'The test rows are drawn at random.';
  }
}

/** One sentence for each reason, however many columns share it. */
function byReason(
  columns: Framing['doubtful'],
  sentence: (names: string, reason: string) => string
): string[] {
  return [...new Set(columns.map(({ reason }) => reason))].map(reason => {
    const names = columns.filter(each => each.reason === reason).map(({ column }) => column);
    const worded =
      names.length > 1
        ? reason
            .replace(/^It\b/, 'Each')
            .replace(/^(By itself|The file is sorted by) it\b/, '$1 each')
        : reason;
    return sentence(quoteAll(names), worded);
  });
}

export function describeExcluded({ inputs }: Plan, leak: boolean): string[] {
  return byReason(
    inputs.excluded.filter(each => each.leak === leak),
    (names, reason) => `Left out ${names}. ${reason}`
  );
}

export function describeDoubts({ inputs }: Plan): string[] {
  return byReason(
    inputs.doubtful,
    (names, reason) =>
      `Please check ${names}. ${reason} If it is not known when the prediction is made, leave it out: the score would be too good.`
  );
}
