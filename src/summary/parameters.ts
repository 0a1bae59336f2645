import type { Constant } from '../dataflow/ast';
import type { Operation } from '../dataflow/operations';
import { textsOf } from '../dataflow/values';
import { METRICS } from './estimators';
import { count, list, quote } from './words';

type Meaning = (value: Constant | undefined, call: string) => string | false | undefined;

const number =
  (words: (value: number) => string): Meaning =>
  value =>
    typeof value === 'number' && words(value);

const choice = (options: Record<string, string>): Meaning => {
  const meanings = new Map(Object.entries(options));
  return value => meanings.get(String(value));
};

const share = (use: string): Meaning =>
  number(size => `${size < 1 ? `${+(size * 100).toFixed(2)}%` : count(size, 'row')} for ${use}`);
const rounds = number(folds => count(folds, 'round'));
const seed = number(value => `random seed ${value}`);
const separator: Meaning = value =>
  typeof value === 'string' && `values separated by ${value === '\t' ? 'tabs' : quote(value)}`;

const MEANINGS = new Map<string, Meaning>(
  Object.entries({
    test_size: share('testing'),
    train_size: share('training'),
    validation_split: share('checking'),
    stratify: value => value !== null && 'the same mix of outcomes in each part',
    shuffle: choice({ true: 'rows shuffled', false: 'rows kept in order' }),
    random_state: seed,
    seed,
    cv: rounds,
    n_splits: rounds,
    scoring: value => {
      if (typeof value !== 'string') return undefined;
      const name = value.replace(/^neg_/, '');
      return `judged by ${METRICS.get(name) ?? METRICS.get(`${name}_score`) ?? quote(name)}`;
    },
    n_estimators: number(trees => count(trees, 'tree')),
    max_depth: number(depth => (depth > 0 ? `at most ${count(depth, 'level')} deep` : 'any depth')),
    min_samples_leaf: number(rows => `smallest group ${rows}`),
    learning_rate: number(rate => `learning rate ${rate}`),
    max_iter: number(most => `at most ${count(most, 'round')} of learning`),
    epochs: number(epochs => `${count(epochs, 'round')} through the data`),
    n_neighbors: number(neighbours => count(neighbours, 'neighbour')),
    n_clusters: number(groups => count(groups, 'group')),
    n_components: number(parts =>
      parts < 1 ? `keeping ${parts} of the variation` : count(parts, 'component')
    ),
    n_repeats: number(times => `repeated ${count(times, 'time')}`),
    class_weight: choice({ balanced: 'rare outcomes count for more' }),
    strategy: choice({
      mean: 'using the average',
      median: 'using the middle value',
      most_frequent: 'using the most common value',
      prior: 'using how common each outcome is'
    }),
    handle_unknown: choice({ ignore: 'new categories ignored' }),
    drop_first: choice({ true: 'one category of each left out' }),
    errors: choice({ coerce: 'unreadable values become missing' }),
    dayfirst: choice({ true: 'day before month' }),
    how: (value, call) =>
      /^(merge|join)$/.test(call) &&
      choice({
        inner: 'only rows that match',
        left: 'every row of the first table',
        right: 'every row of the second table',
        outer: 'every row of both tables'
      })(value, call),
    sep: separator,
    delimiter: separator,
    decimal: choice({ ',': 'decimal commas' }),
    encoding: value => typeof value === 'string' && `${value} text`,
    sheet_name: value => typeof value === 'string' && `sheet ${quote(value)}`,
    skiprows: number(lines => `skipping ${count(lines, 'line')}`),
    nrows: number(rows => `only the first ${count(rows, 'row')}`),
    bins: number(bands => count(bands, 'band'))
  } satisfies Record<string, Meaning>)
);

/** Keywords whose value names columns. */
const COLUMN_ROLES = new Map(
  Object.entries({ on: 'matched on', hue: 'coloured by', parse_dates: 'with dates in' })
);

/** The plain meaning of those of a call's keyword arguments that have one. */
export function explainParameters({ args, name }: Operation): string[] {
  return args.flatMap(({ keyword = '', value }) => {
    const columns = COLUMN_ROLES.has(keyword) && textsOf(value);
    if (columns) return `${COLUMN_ROLES.get(keyword)} ${list(columns.map(quote))}`;
    return MEANINGS.get(keyword)?.(value.constant, name) || [];
  });
}
