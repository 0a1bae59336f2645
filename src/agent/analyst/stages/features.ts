import { literal } from '../../python';
import { column, lines, wrapped } from '../code';
import { dateSources, formulaText, PART_NAMES } from '../inputs';
import { columnOf, type Plan } from '../plan';
import { readVariable } from '../profile';
import { shownBy, textsOf, type StageWriter, type Step } from '../stage';
import { bullets, count, joinWords, percent, quote, quoteAll, section, table } from '../words';
import { bookkeeping } from './cleaning';
import { MISSING } from './eda-source';

/** The columns that the models receive, with those made from dates. */
export function featureNames({ inputs }: Plan): { numeric: string[]; categorical: string[] } {
  const made = (categorical: boolean): string[] =>
    inputs.dateFeatures.filter(each => each.categorical === categorical).map(({ name }) => name);
  return {
    numeric: [...inputs.numeric, ...made(false)],
    categorical: [...inputs.categorical, ...made(true)]
  };
}

export const writeFeatures: StageWriter = async (bench, plan) => {
  const { inputs, target, split } = plan;
  const { numeric, categorical } = featureNames(plan);
  const findings = [];

  const [formula] = inputs.formulas;
  if (formula) {
    const cellId = await bench.step(
      'Confirm that the columns left out give the answer away',
      lines(
        `rebuilt = ${formulaText(formula, name => column('train', name))}`,
        'agreement = np.isclose(rebuilt, train[target], atol=train[target].std() / 100).mean()',
        'print(f"The formula gives the target in {agreement:.1%} of the training rows")'
      )
    );
    const agreement = percent(await readVariable<number>(bench, 'agreement'));
    const text = `${formulaText(formula, quote)} gives ${quote(target.name)} in ${agreement} of the training rows. A model that used them would only look good.`;
    findings.push({ text, cellId });
  }

  const chosen = await bench.step(...inputsStep(plan));
  const built = await bench.step(...buildStep(plan));
  const { row, split: side } = bookkeeping(plan);
  await bench.step(
    'Save the table for modelling',
    lines(
      `engineered = make_features(data).join(data[[target, ${literal(side)}]])`,
      `engineered.to_csv(RUN_DIR / "data_engineered.csv", index_label=${literal(row)})`
    )
  );

  const partsOf = (date: string): string =>
    joinWords(
      inputs.dateFeatures
        .filter(({ source }) => source === date)
        .map(({ part }) => PART_NAMES[part])
    );
  const keys = split.seriesKeys.filter(name => inputs.categorical.includes(name));
  findings.push(
    ...shownBy(
      built,
      ...dateSources(inputs).map(date => `Split ${quote(date)} into ${partsOf(date)}.`)
    ),
    ...shownBy(
      chosen,
      keys.length > 0 &&
        `Each series is known by its ${quoteAll(keys)}, used as a label and not as an amount.`,
      plan.outliers.length > 0 &&
        plan.models.includes('linear') &&
        `Extreme values in ${quoteAll(plan.outliers, 3)} are kept. The linear model sees only their rank, so they cannot pull it off course.`,
      inputs.excluded.length > 0 &&
        `Not used: ${quoteAll(inputs.excluded.map(each => each.column))}.`
    )
  );
  const kinds: [string, string[]][] = [
    ['Numbers', numeric],
    ['Categories', categorical]
  ];
  const used = kinds.filter(([, names]) => names.length > 0);
  return {
    summary: `The models get ${count(numeric.length + categorical.length, 'input')}: ${joinWords(
      used.map(([, names]) => `${names.length} ${names === numeric ? 'numeric' : 'categorical'}`)
    )}.`,
    findings,
    report: [
      bullets(textsOf(findings)),
      section(
        'Inputs',
        table(
          ['Kind', 'Columns'],
          used.map(([kind, names]) => [kind, quoteAll(names, 60)])
        )
      ),
      section(
        'What is learnt, and where',
        'Filling in missing numbers, scaling and encoding are learnt inside each model, from its training rows alone. So data_engineered.csv holds the inputs before those steps.'
      )
    ]
  };
};

export function featuresFunction(plan: Plan): string {
  const { inputs } = plan;
  const text = inputs.categorical.filter(name => columnOf(plan, name).type === 'text');
  const { categorical } = featureNames(plan);
  const labelled = `.astype("string").fillna(${literal(MISSING)})`;
  const isAllText = text.length === categorical.length;
  const categories =
    text.length > 0 && isAllText ? `rows[categorical]${labelled}` : 'rows[categorical]';
  const changesRows = inputs.dateFeatures.length > 0 || (text.length > 0 && !isAllText);
  return lines(
    'def make_features(rows):',
    changesRows && '    rows = rows.copy()',
    inputs.dateFeatures.map(
      ({ name, source, part }) =>
        `    ${column('rows', name)} = ${column('rows', source)}.dt.${part}`
    ),
    text.length > 0 &&
      !isAllText && [wrapped('    text = ', text), `    rows[text] = rows[text]${labelled}`],
    `    return rows[numeric].astype(float)${categorical.length > 0 ? `.join(${categories})` : ''}`
  );
}

function buildSource(plan: Plan): string {
  const { target } = plan;
  const answer = (rows: string): string =>
    target.labels ? `(${rows}[target] == positive).astype(int)` : `${rows}[target]`;
  return lines(
    featuresFunction(plan),
    '',
    '',
    target.labels && `negative, positive = ${target.labels.map(literal).join(', ')}`,
    `X_train, y_train = make_features(train), ${answer('train')}`,
    `X_test, y_test = make_features(test), ${answer('test')}`,
    'X_train.head()'
  );
}

export function inputsStep(plan: Plan): Step {
  const { numeric, categorical } = featureNames(plan);
  return [
    'Choose the inputs',
    lines(
      wrapped('numeric = ', numeric),
      wrapped('categorical = ', categorical),
      'print(f"{len(numeric + categorical)} inputs: {len(numeric)} numeric, {len(categorical)} categorical")'
    )
  ];
}

export function buildStep(plan: Plan): Step {
  return [
    'Build the inputs',
    buildSource(plan),
    'Nothing is learnt from the rows here. Filling in, scaling and encoding happen inside the models.'
  ];
}
