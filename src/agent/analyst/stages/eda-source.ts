import { literal } from '../../python';
import { column, lines, wrapped } from '../code';
import { dateSources } from '../inputs';
import { columnOf, type Plan } from '../plan';

export const MISSING = '(missing)';

function averageOf({ target }: Plan): string {
  return target.heavyTail ? 'median' : 'mean';
}

export function plotting({ table }: Plan): string {
  const isPlain = table.columns.every(
    each => /^[ -~]*$/.test(each.name) && (each.type !== 'text' || each.ascii)
  );
  return lines(
    'import textwrap',
    !isPlain && 'import warnings',
    '',
    'import matplotlib.pyplot as plt',
    'from IPython.display import Image, display',
    'from matplotlib import ticker',
    '',
    'plt.rcParams.update({',
    '    "figure.figsize": (7, 3.5),',
    '    "axes.spines.top": False,',
    '    "axes.spines.right": False,',
    '    "text.parse_math": False,  # a dollar sign in a name is no formula',
    '})',
    !isPlain &&
      'warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")  # drawn as a box',
    'plain = ticker.StrMethodFormatter("{x:,.10g}")',
    '',
    '',
    'def short(text, width=30):',
    '    return textwrap.fill(str(text), width, max_lines=2, placeholder="…")',
    '',
    '',
    'def finish(ax, file, title, xlabel, ylabel):',
    '    ax.set(title=short(title, 60), xlabel=short(xlabel, 60), ylabel=short(ylabel, 35))',
    '    ax.figure.savefig(RUN_DIR / file, dpi=120, bbox_inches="tight")',
    '    plt.close(ax.figure)',
    '    display(Image(RUN_DIR / file))  # plt.show() would draw it all again',
    '',
    '',
    'for old_figure in RUN_DIR.glob("eda_*.png"):',
    '    old_figure.unlink()'
  );
}

export function target({ target }: Plan, file: string): string {
  if (target.task !== 'regression') {
    return lines(
      'spread = train[target].value_counts(normalize=True)',
      target.labels
        ? 'ax = spread.rename(short).plot.barh(figsize=(7, 2))'
        : 'ax = spread.rename(short).plot.barh(figsize=(7, 1.5 + 0.35 * len(spread)))',
      'ax.invert_yaxis()',
      'ax.xaxis.set_major_formatter(ticker.PercentFormatter(1))',
      `finish(ax, ${literal(file)}, f"Distribution of {target}", "Share of training rows", target)`,
      'print(spread.to_string())'
    );
  }
  return lines(
    target.log
      ? [
          'bins = np.expm1(np.histogram_bin_edges(np.log1p(train[target]), bins=40))',
          'ax = train[target].plot.hist(bins=bins)',
          'ax.set_xscale("symlog", linthresh=1)',
          'ax.set_xlim(bins[0], bins[-1])'
        ]
      : 'ax = train[target].plot.hist(bins=min(40, train[target].nunique()))',
    'ax.xaxis.set_major_formatter(plain)',
    `finish(ax, ${literal(file)}, f"Distribution of {target}", ${target.log ? 'f"{target} (log scale)"' : 'target'}, "Training rows")`,
    'spread = train[target].quantile([0.1, 0.5, 0.9, 1]).set_axis(["low", "median", "high", "max"])',
    'print(spread.to_string())'
  );
}

/** Defines `outcome`, a frame whose averages answer "how much" or "how often", and its label. */
function outcome({ target }: Plan): string {
  if (target.task === 'regression') {
    return lines(
      'outcome = train[[target]]',
      `outcome_label = f"${target.heavyTail ? 'Median' : 'Average'} {target}"`
    );
  }
  return target.labels
    ? lines(
        `outcome = (train[[target]] == ${literal(target.labels[1])}).astype(float)`,
        `outcome_label = ${literal(`Share where ${target.name} is ${target.labels[1]}`)}`
      )
    : lines(
        'outcome = pd.get_dummies(train[target], dtype=float)',
        'outcome_label = "Share of rows"'
      );
}

function axisFormat({ target }: Plan, axis: 'x' | 'y'): string {
  const format = target.task === 'regression' ? 'plain' : 'ticker.PercentFormatter(1)';
  return `ax.${axis}axis.set_major_formatter(${format})`;
}

const LEGEND = 'ax.legend(title=short(target), loc="upper left", bbox_to_anchor=(1, 1))';

export function trend(plan: Plan, time: string, file: string): string {
  const average = averageOf(plan);
  const isMulticlass = plan.target.task === 'multiclass';
  const times = column('train', time);
  return lines(
    outcome(plan),
    `period = np.ceil(${times}.rank(pct=True) * min(60, len(train) // ${plan.target.task === 'regression' ? 2 : 20} + 2))`,
    `over_time = outcome.groupby(period).${average}().set_index(${times}.groupby(period).min())`,
    isMulticlass
      ? ['ax = over_time.rename(columns=short).plot(x_compat=True)', LEGEND]
      : 'ax = over_time.plot(legend=False, x_compat=True)',
    axisFormat(plan, 'y'),
    `finish(ax, ${literal(file)}, f"{target} over time", ${literal(time)}, outcome_label)`,
    'half = np.where(np.arange(len(train)) < len(train) / 2, "earlier half", "later half")',
    `halves = outcome.groupby(half).${average}()`,
    'print(halves.to_string())'
  );
}

export function grouping(plan: Plan): string {
  const codes = plan.inputs.categorical.filter(name => columnOf(plan, name).type === 'number');
  return lines(
    plan.split.time === null && [outcome(plan), '', ''],
    'def groups_of(name):',
    '    """Each training row\'s group in a column: its category, or its fifth of the numbers."""',
    '    values = train[name]',
    '    if not pd.api.types.is_numeric_dtype(values):',
    `        return values.astype(object).fillna(${literal(MISSING)})`,
    `    is_coded = values.nunique() <= 10${codes.length > 0 ? ` or name in ${literal(codes)}` : ''}`,
    '    keys = values if is_coded else np.ceil(values.rank(pct=True) * 5)',
    '    # Each group is named by its lowest and highest value.',
    '    ends = values.astype(float).groupby(keys).agg(["min", "max"])',
    '    digits = None if is_coded else 4',
    '    ends = ends.map(np.format_float_positional, precision=digits, fractional=False, trim="-")',
    '    labels = ends["min"].where(ends["min"] == ends["max"], ends["min"] + " to " + ends["max"])',
    `    order = pd.CategoricalDtype([*labels.unique(), ${literal(MISSING)}])`,
    `    return keys.map(labels).astype(order).fillna(${literal(MISSING)})`
  );
}

export function ranking(plan: Plan, file: string): string {
  const dates = dateSources(plan.inputs);
  const values = plan.target.heavyTail ? 'ranks' : 'outcome';
  return lines(
    plan.target.heavyTail && [
      'ranks = outcome.rank()  # so that a few huge values do not decide it',
      '',
      ''
    ],
    'def link(name):',
    '    """The share of the variation that lies between a column\'s groups, less what luck gives."""',
    `    groups = ${values}.groupby(groups_of(name), observed=True)`,
    `    between = groups.transform("mean").var().sum() / ${values}.var().sum()`,
    '    freedom = groups.ngroups - 1',
    '    return max(between - (freedom + 3 * np.sqrt(2 * freedom)) / len(train), 0)',
    '',
    '',
    'candidates = train.columns.drop([target, *excluded])',
    dates.length > 0 && wrapped('candidates = candidates.drop(', dates, ')'),
    'strength = pd.Series({name: link(name) for name in candidates}).nlargest(10)',
    'ax = strength.rename(short).plot.barh(figsize=(7, 1.5 + 0.35 * len(strength)))',
    'ax.invert_yaxis()',
    'ax.set_xlim(left=0)',
    'ax.xaxis.set_major_formatter(ticker.PercentFormatter(1))',
    `finish(ax, ${literal(file)}, f"Links to {target}", "Variation accounted for", "Column")`,
    'print(strength.to_string())'
  );
}

export function comparison(plan: Plan): string {
  const isMulticlass = plan.target.task === 'multiclass';
  return lines(
    'def compare(name, file):',
    '    """Plots the outcome in each of a column\'s groups, and returns the numbers."""',
    '    groups = outcome.groupby(groups_of(name), observed=True)',
    '    rows = groups.size()',
    '    enough = min(20, rows.median())  # the average of a tiny group is mostly luck',
    `    table = groups.${averageOf(plan)}()[rows >= enough].rename(str)`,
    '    title = f"{target} by {name}"',
    '    if len(table) > 12:',
    '        table = table.sort_values(table.columns[0], ascending=False)',
    '        table, title = pd.concat([table.head(6), table.tail(6)]), f"{title}: highest and lowest"',
    isMulticlass
      ? [
          '    ax = table.rename(index=short, columns=short).plot.barh(stacked=True, colormap="viridis")',
          `    ${LEGEND}`
        ]
      : '    ax = table.rename(short).plot.barh(legend=False)',
    '    ax.invert_yaxis()',
    `    ${axisFormat(plan, 'x')}`,
    '    finish(ax, file, title, outcome_label, name)',
    '    return table'
  );
}
