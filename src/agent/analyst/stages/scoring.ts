import newRows from '../../../../python_kernel_helpers/new_rows.py';
import { literal } from '../../python';
import { MISSING_MARKS } from '../../reader/cells';
import { TOTAL_WORDS } from '../../reader/layout';
import { column, lines, wrapped } from '../code';
import { dateSources, freeName } from '../inputs';
import { columnOf, type Plan } from '../plan';
import type { Column, Repair } from '../profile';
import type { Step } from '../stage';
import { repairSource } from '../table';
import { MISSING } from './eda-source';
import { featuresFunction } from './features';

const HOW_TO =
  'To get predictions for new rows, choose “Score a new file” in the MUSE panel. Or replace ' +
  'None at the top of this cell by the name of the file, in quotation marks, and run the cell.';

/** The last steps of a `number` repair, by which it reads decimal and thousands marks. */
const MARK_STEPS = [',', '[.]'];

const indented = (source: string): string => source.replace(/^(?=.)/gm, '    ');

const isPercent = ({ repairs }: Column): boolean =>
  repairs.some(each => each.kind === 'number' && each.steps.some(([from]) => from.includes('%')));

function repairsOf({ name, repairs }: Column, ...kinds: Repair['kind'][]): string[] {
  return repairs.filter(({ kind }) => kinds.includes(kind)).map(each => repairSource(name, each));
}

/** Saves the tested model, and what the scoring cell has to know of its training rows. */
export function saveModelSource(): string {
  return lines(
    'joblib.dump(model, RUN_DIR / "model.joblib")',
    'learnt = {',
    '    "ranges": X_train[numeric].apply(lambda x: pd.Series([x.min(), x.max()])).to_dict("list"),',
    '    "categories": {name: X_train[name].value_counts().index.tolist() for name in categorical},',
    '}',
    '(RUN_DIR / "model_inputs.json").write_text(json.dumps(learnt))'
  );
}

/** Turns one column of text into what cleaning made of it. None if it is plain numbers or text. */
function conversion(plan: Plan, each: Column): string[] {
  const values = column('data', each.name);
  const has = (kind: Repair['kind']): boolean => each.repairs.some(one => one.kind === kind);
  if (has('innerDate')) return repairsOf(each, 'innerDate');
  if (has('seconds')) {
    return [
      `${values} = pd.to_timedelta(${values}, errors="coerce")`,
      ...repairsOf(each, 'seconds')
    ];
  }
  if (each.type === 'date') {
    const style = plan.table.style.dates.find(({ name }) => name === each.name);
    const { formats = [], utc = false, lastYear = null } = style ?? {};
    const how = `${literal(formats)}, utc=${literal(utc)}, last_year=${literal(lastYear)}`;
    return [`${values} = read_dates(${values}, ${how})`];
  }
  return each.repairs.flatMap(repair => {
    if (repair.kind !== 'number') return [];
    const steps = repair.steps.filter(([from]) => !MARK_STEPS.includes(from));
    return repairSource(each.name, { ...repair, steps });
  });
}

function cleaningSource(plan: Plan, used: readonly Column[]): string {
  const names = (test: (each: Column) => boolean): string[] =>
    used.filter(test).map(({ name }) => name);
  const isNumber = ({ type, repairs }: Column): boolean =>
    type === 'number' && !repairs.some(({ kind }) => kind === 'seconds');
  const hadComma = ({ name, repairs }: Column): boolean =>
    plan.table.style.commas.includes(name) ||
    repairs.some(each => each.kind === 'number' && each.steps.some(([, to]) => to === '.'));
  const blanks = used.flatMap(({ name, repairs }) =>
    repairs.flatMap(each => {
      if (each.kind !== 'blanks') return [];
      const values = [...new Set(each.values.map(value => value.trim()))].filter(Boolean);
      return values.length > 0 ? repairSource(name, { ...each, values }) : [];
    })
  );
  const [numbers, text] = [names(isNumber), names(({ type }) => type === 'text')];
  return lines(
    blanks,
    'written = data.copy()',
    numbers.length > 0 && [
      wrapped('numbers = ', numbers),
      wrapped('had_comma = ', names(hadComma)),
      'data[numbers] = with_decimal_points(data[numbers], rows, had_comma)'
    ],
    used.map(each => conversion(plan, each)),
    numbers.length > 0 &&
      'data[numbers] = data[numbers].apply(pd.to_numeric, errors="coerce").astype(float)',
    wrapped(
      'sparse = ',
      names(({ filled }) => filled < plan.table.rows / 2)
    ),
    'check_kinds(written, data, sparse)',
    text.length > 0 && [
      wrapped('for name in ', text, ':'),
      '    data[name] = usual_spelling(data[name], learnt["categories"][name], encoding)'
    ],
    `total_words = ${literal(TOTAL_WORDS)}`,
    'cases = are_cases(rows, data, learnt["categories"], total_words)',
    'notes = check_kinds(written[cases], data[cases], sparse)',
    numbers.length > 0 && 'data[numbers] = data[numbers].mask(np.isinf(data[numbers]))',
    used.map(each => repairsOf(each, 'sentinels')),
    numbers.length > 0 && [
      wrapped(
        'whole = ',
        names(each => each.type === 'number' && each.integer)
      ),
      'for name in (name for name in numbers if name in numeric):',
      '    span = learnt["ranges"][name]',
      '    check_scale(written[name], data[name], rows[name], span, name in whole, name in percents)'
    ]
  );
}

function scoreFunction(plan: Plan): string {
  const { table, inputs, target } = plan;
  const needed = [...inputs.numeric, ...inputs.categorical, ...dateSources(inputs)];
  const used = needed.map(name => columnOf(plan, name));
  const all = table.columns.map(({ name }) => name);
  const layout = table.style.headless ? [all, all.filter(name => name !== target.name)] : [];
  const [prediction, probability] = ['prediction', 'probability'].map(name => freeName(name, all));
  const body = lines(
    '"""Checks a file, and saves it with a prediction for every row that is a case."""',
    'path = Path(path)',
    'if not path.is_file():',
    '    raise FileNotFoundError(f"There is no file “{path}”. Check its name and folder.")',
    'model = joblib.load(RUN_DIR / "model.joblib")',
    'learnt = json.loads((RUN_DIR / "model_inputs.json").read_text())',
    'numeric, categorical = list(learnt["ranges"]), list(learnt["categories"])',
    '',
    wrapped('needed = ', needed),
    wrapped('marks = ', [...MISSING_MARKS]),
    wrapped(
      'percents = ',
      used.filter(isPercent).map(({ name }) => name)
    ),
    `encoding, layout = ${literal(table.style.encoding)}, ${literal(layout)}`,
    'rows = read_new_rows(path, needed, encoding, layout, percents)',
    'data = needed_as_text(rows, needed, marks, learnt["categories"])',
    cleaningSource(plan, used),
    '',
    featuresFunction(plan),
    '',
    'features = make_features(data[cases])',
    `notes += unfamiliar(features, learnt, ${literal(MISSING)})`,
    'answers = pd.DataFrame({',
    target.labels
      ? [
          `    ${literal(prediction!)}: np.where(model.predict(features) == 1, ${target.labels.toReversed().map(literal).join(', ')}),`,
          `    ${literal(probability!)}: model.predict_proba(features)[:, 1],`
        ]
      : `    ${literal(prediction!)}: model.predict(features),`,
    '}, index=features.index).astype(object)',
    'scored = rows.rename(columns={name: f"{name} (earlier)" for name in answers}).join(answers)',
    'out = RUN_DIR / f"scored_{path.stem}.csv"',
    'set_aside(out)',
    'safe = scored.astype(object).apply(lambda each: pd.Series(map(as_text, each), dtype=object))',
    'safe.rename(columns=as_text).to_csv(out, index=False, encoding="utf-8-sig")',
    'print(f"The predictions for “{path.name}” ({len(answers):,} in all) are in {out}.")',
    'if not cases.all():',
    '    left = f"{(~cases).sum():,} of the rows (such as row {cases.idxmin() + 1})"',
    '    print(f"There is none for {left}: totals, or rows with nothing that the model can use.")',
    target.labels &&
      `print(${literal(`“${probability}” is the chance that “${target.name}” is “${target.labels[1]}”.`)})`,
    'if notes:',
    '    print("Predictions for these rows are less sure:", *notes, sep="\\n- ")',
    'return scored.infer_objects()'
  );
  return lines('def score_file(path):', indented(body));
}

/** It needs nothing of the earlier cells but `RUN_DIR`, so new rows never call for new training. */
export function scoringStep(plan: Plan): Step {
  const shared = newRows
    .slice(newRows.indexOf('import codecs'))
    .replace(/ {2}# (?:type|noqa):.*/g, '')
    .replace('import re\n', 'import json\nimport re\n')
    .replace('import pandas', 'import joblib\nimport numpy as np\nimport pandas');
  return [
    'Score a new file',
    lines(
      'NEW_FILE = None  # the file to score, such as "next_month.csv"',
      '',
      shared,
      '',
      scoreFunction(plan),
      '',
      '',
      'if NEW_FILE:',
      '    scored = score_file(NEW_FILE)',
      'else:',
      `    print(${literal(HOW_TO)})`
    )
  ];
}
