import type { Operation } from './operations';
import { holding, joinPaths, textOf, textsOf, UNKNOWN, type Value } from './values';

const words = (text: string): ReadonlySet<string> => new Set(text.split(' '));

/** Attributes of a table that lead on to its data. Any other name is a column, or is below. */
const VIEWS = words('loc iloc at iat str dt cat T plot style values');
const PROPERTIES = words('shape columns index dtypes dtype size ndim empty name');
const MASKS = words('isin isna isnull notna notnull between duplicated contains startswith eq ne');
const LEAVE_TABLES = words('tolist to_list to_dict item items iterrows plot hist boxplot');
/** Calls whose result still holds the instances that went in. */
const KEEPERS = words('fit set_params set_output items values copy to cuda');
/** These use copies of the estimators that they are given as mere parts. */
const ENSEMBLES = /^(AdaBoost|Bagging|Voting|Stacking|RFE|SelectFromModel|IterativeImputer)/;
const WRAPPERS =
  /^(make_(pipeline|column_transformer|union)|clone|deepcopy|dict|list|zip|enumerate|tqdm)$/;

export function attributeResult(object: Value, name: string): Value {
  if (object.imported) return { imported: `${object.imported}.${name}` };
  if (name === 'best_estimator_') return holding([object]);
  if (!object.table || PROPERTIES.has(name)) return UNKNOWN;
  if (VIEWS.has(name)) return object;
  return object.columns?.length === 1 ? { table: true } : { table: true, columns: [name] };
}

export function subscriptResult(object: Value, index: Value): Value {
  if (typeof index.constant === 'number' && object.items) {
    return object.items.at(index.constant) ?? UNKNOWN;
  }
  // In `df.loc[rows, columns]` the columns come second.
  const columns = textsOf(index) ?? (index.items?.length === 2 && textsOf(index.items[1]));
  return { table: object.table, columns: columns || undefined };
}

/** What is known of the result of a call to a library. */
export function callResult({ name, imported, subject, args }: Operation): Value {
  const values = args.map(arg => arg.value);
  if (/^(pathlib\.\w*Path|os\.path\.join)$/.test(imported ?? '')) return joinPaths(values);
  if (textOf(subject) !== undefined) {
    if (name === 'joinpath') return joinPaths([subject!, ...values]);
    return /^(resolve|absolute|as_posix)$/.test(name) ? subject! : UNKNOWN;
  }
  if (name === 'str' && !subject && textOf(values[0]) !== undefined) return values[0]!;
  if (MASKS.has(name)) return { table: subject?.table, columns: subject?.columns, mask: true };
  if (/^(pandas|polars|geopandas)\.|\.load_dataset$/.test(imported ?? '')) {
    return { table: true, columns: values[0]?.columns };
  }
  if (subject?.table) {
    if (LEAVE_TABLES.has(name)) return UNKNOWN;
    return { table: true, columns: name === 'groupby' ? undefined : subject.columns };
  }
  if (name === 'train_test_split') {
    const arrays = args.filter(arg => arg.keyword === undefined);
    return { items: arrays.flatMap(({ value }) => [value, value]) };
  }
  if (ENSEMBLES.test(name)) return { classes: [imported ?? name] };
  if (/^[A-Z]/.test(name)) return holding([{ classes: [imported ?? name] }, ...values]);
  if (WRAPPERS.test(name)) return holding(values);
  return KEEPERS.has(name) ? holding([subject]) : UNKNOWN;
}
