import { MuseError } from '../../trace/errors';
import { asksForAmount, asksForClass } from './goal';
import { metricsFor, type MetricId, type Task } from './metrics';
import type { Column, Label } from './profile';
import { count, quote, quoteAll } from './words';

const FEWEST_ROWS = 30;
/** With fewer rows, a class cannot be in the test rows and in every fold. */
const FEWEST_PER_CLASS = 10;
const HEAVY_SKEW = 3;

export interface TargetPlan {
  readonly name: string;
  readonly task: Task;
  readonly metric: MetricId;
  /** The metrics that the user may choose. One of another task changes the task. */
  readonly choices: readonly MetricId[];
  readonly heavyTail: boolean;
  /** Whether the models learn the logarithm of the target. */
  readonly log: boolean;
  /** For two classes: the other one, then the one to find. */
  readonly labels?: readonly [negative: Label, positive: Label];
  readonly rareClasses: readonly Label[];
}

export function planTarget(column: Column, goal: string, wantedMetric?: string): TargetPlan {
  const { name, classes } = column;
  const tasks = possibleTasks(column, goal);
  const canLog = column.type === 'number' && column.logSkew !== null;
  const choices = tasks.flatMap(metricsFor).filter(id => id !== 'r2_log' || canLog);
  const wanted = choices.find(id => id === wantedMetric?.toLowerCase());
  if (wantedMetric !== undefined && !wanted) {
    throw new MuseError(
      `${quote(wantedMetric)} is not a metric for ${quote(name)}. Choose one of: ${choices.join(', ')}.`
    );
  }
  const task = tasks.find(each => !wanted || metricsFor(each).includes(wanted))!;
  const common = { name, task, choices, heavyTail: false, log: false, rareClasses: [] };

  if (task === 'regression' && column.type === 'number') {
    // If most rows are zero, the typical value is zero, and only the mean says anything.
    const heavyTail = Math.abs(column.skew) > HEAVY_SKEW && column.modeShare < 0.5;
    const logHelps = heavyTail && Math.abs(column.logSkew ?? Infinity) < column.skew / 2;
    const metric = wanted ?? (logHelps ? 'r2_log' : heavyTail ? 'mae' : 'r2');
    // Squared errors ask for the mean, which a model of the logarithm underestimates.
    const log = metric === 'r2_log' || (logHelps && metric === 'mae');
    return { ...common, metric, heavyTail, log };
  }
  if (task === 'binary') {
    return { ...common, metric: wanted ?? 'roc_auc', labels: orderLabels(classes) };
  }
  const isBalanced = classes[0]![1] <= 3 * classes.at(-1)![1];
  const metric = wanted ?? (isBalanced ? 'accuracy' : 'f1_macro');
  return { ...common, metric, rareClasses: rareClasses(column) };
}

function rareClasses({ classes }: Column): Label[] {
  return classes.filter(([, rows]) => rows < FEWEST_PER_CLASS).map(([label]) => label);
}

/** The tasks that the column allows, likeliest first. */
function possibleTasks(column: Column, goal: string): Task[] {
  const { classes, distinct, filled } = column;
  const name = quote(column.name);
  if (filled < FEWEST_ROWS && distinct !== 1) {
    throw new MuseError(
      `Only ${count(filled, 'different row')} with a value for ${name}: too few to both train ` +
        `and test a model. Use a file with at least ${FEWEST_ROWS}, or choose another target.`
    );
  }
  if (distinct === 1) {
    const only = classes[0] ? `only one value, ${quote(classes[0][0])}` : 'only one value';
    throw new MuseError(
      `${name} has ${only}, so there is nothing to predict. Choose another target, or use a ` +
        'file that also has rows with other outcomes.'
    );
  }
  if (column.type === 'date' || (column.type === 'text' && classes.length === 0)) {
    const holds = column.type === 'date' ? 'dates' : count(distinct, 'different text');
    throw new MuseError(
      `${name} holds ${holds}, and the built-in analyst predicts a number or one of a few ` +
        'classes. Choose another target, or set up a model.'
    );
  }
  const rare = rareClasses(column);
  const canClassify = classes.length - rare.length >= 2;
  if (!canClassify && (column.type === 'text' || distinct === 2)) {
    throw new MuseError(
      `${name} has fewer than ${FEWEST_PER_CLASS} rows of ${quoteAll(rare)}: too few to both ` +
        'train and test a model. Add more such rows, or choose another target.'
    );
  }
  if (distinct === 2) return ['binary'];
  if (column.type === 'text') return ['multiclass'];
  if (!canClassify || !column.integer) return ['regression'];
  // Counts thin out towards their largest values, and class codes do not.
  const looksCoded = distinct <= 10 && rare.length === 0 && !asksForAmount(goal);
  return looksCoded || asksForClass(goal)
    ? ['multiclass', 'regression']
    : ['regression', 'multiclass'];
}

/** The class to find is the one that says yes, or else the rarer. */
function orderLabels(classes: Column['classes']): [Label, Label] {
  const [common, rare] = classes.map(([label]) => label) as [Label, Label];
  const isYes =
    typeof common === 'string'
      ? /^\s*(?:yes|y|true|t|positive)\s*$/i.test(common)
      : Number(common) > Number(rare);
  return isYes ? [rare, common] : [common, rare];
}
