import fc from 'fast-check';
import { literal } from '../../src/agent/python';
import { loadParser } from '../../src/dataflow/parser';
import type { CodeCell } from '../../src/monitor/subject';
import { CODE_REPAIRER } from '../../src/steer/code';
import { patched, removeItems } from '../../src/steer/code/patch';
import type { Card } from '../../src/summary/card';
import { runMeasured } from '../support/measured';
import type { Workspace } from '../support/workspace';
import { benchOver, IMPORTS, MODEL, repaired, SCORE, SPLIT, startWithHomes } from './code-support';

let space: Workspace;
beforeAll(async () => void (space = await startWithHomes()), 180_000);
afterAll(() => space.stop());

/** Repairs a notebook that has run, and runs it again: it must work, and the warning be gone. */
async function mend(rule: string, script: string, reset = () => {}) {
  const ran = await runMeasured(space, IMPORTS + script);
  const repair = await (await benchOver(space, ran)).repair(rule);
  if (!repair) return undefined;
  const next = repaired(ran.cells, repair);
  reset();
  expect((await benchOver(space, await runMeasured(space, next))).warned(rule)).toEqual([]);
  return next.slice(IMPORTS.length);
}

/** Each case has a notebook, and the pairs of texts by which its repair differs. None is a refusal. */
function cases(rule: string, table: Record<string, string[]>, reset?: () => void) {
  test.each(Object.entries(table))('%s', async (_, [script, ...changes]) => {
    reset?.();
    let expected = changes.length > 0 ? script : undefined;
    for (let at = 0; at < changes.length; at += 2) {
      expect(expected).toContain(changes[at]);
      expected = expected!.replace(changes[at], () => changes[at + 1]);
    }
    expect(await mend(rule, script, reset)).toBe(expected);
  });
}

const read = (name: string) => `df = pd.read_csv("${name}.csv")\ny = df["price"]\n`;
const ALL = 'X = df.drop(columns="price")\n';

describe('leaving out a leaking column', () => {
  const LEAKY = read('leaky');
  cases('target-leakage', {
    'from a list': [`${LEAKY}X = df[["area", "fee", "age"]]  # inputs\n${MODEL}`, '"fee", ', ''],
    'from a named list over several lines': [
      `${LEAKY}names = [\n    "area",  # m²\n    "fee",\n]\n# %%\nX = df[names + ["age"]].copy()\n${MODEL}`,
      '    "fee",\n',
      ''
    ],
    'by adding to those dropped, in the user’s quotes': [
      `df = pd.read_csv('leaky.csv')\nX, y = df.drop('price', axis=1), df['price']\n${MODEL}`,
      `drop('price'`,
      `drop(['price', 'fee']`
    ],
    'from a comprehension that is used again': [
      `${LEAKY}names = [c for c in df.columns if c != "price"]\nX = df[names]\n${MODEL}\nprint(pd.Series(model.coef_, names))`,
      '!= "price"]',
      '!= "price" if c not in ["fee"]]'
    ],
    'after a choice by position': [
      `${LEAKY}X = df.iloc[:, :-1]\n${MODEL}`,
      ':-1]',
      ':-1].drop(columns=["fee"])'
    ],
    'from a whole table': [
      `df = pd.read_csv("leaky.csv")\ny = df.pop("price")\nX = df.copy()\n${MODEL}`,
      'split(X,',
      'split(X.drop(columns=["fee"]),'
    ],
    'on both sides of an earlier split': [
      `train, test = train_test_split(pd.read_csv("leaky.csv"), random_state=0)
model = Ridge().fit(train.drop(columns=["price"]), train["price"])
model.score(test.drop(columns=["price"]), test["price"])`,
      '["price"]), train',
      '["price", "fee"]), train',
      '["price"]), test',
      '["price", "fee"]), test'
    ],
    'from a column transformer too, and not from a look at the table': [
      `${LEAKY}${ALL}${SPLIT}
model = make_pipeline(make_column_transformer((StandardScaler(), ["area", "fee"])), Ridge())
print(model.fit(X_train, y_train).score(X_test, y_test), df["fee"].mean())`,
      'columns="price"',
      'columns=["price", "fee"]',
      '"area", "fee"',
      '"area"'
    ],
    'that the code computes, with training in a function': [
      `${read('plain')}df["rate"] = df["price"] / df["area"]\n${ALL}${SPLIT}
def judge(model, X, y):
    return model.fit(X, y).score(X_test, y_test)
print(judge(Ridge(), X_train, y_train))`,
      'columns="price"',
      'columns=["price", "rate"]'
    ],
    'by not making it, where a function picks the inputs': [
      `${read('plain')}df = df.assign(\n    rate=df["price"] / df["area"]\n)
def pick(table):\n    return table.drop(columns="price")\nX = pick(df)\n${MODEL}`,
      'df = df.assign(\n    rate=df["price"] / df["area"]\n)',
      '# df = df.assign(\n#     rate=df["price"] / df["area"]\n# )'
    ],
    'not if later code takes it from the inputs': [`${LEAKY}${ALL}${MODEL}\nX_test["fee"].max()`],
    'not if later code goes by position': [`${LEAKY}${ALL}${MODEL}\nX_test.iloc[:, 2].max()`],
    'not if the names are written out again': [
      `${LEAKY}${ALL}${MODEL}\npd.Series(model.coef_, ["area", "fee", "age"])`
    ],
    'not if a new case is written out': [
      `${LEAKY}X = df[["area", "fee"]]\n${MODEL}\nmodel.predict([[80, 9]])`
    ],
    'not if the column has lost its name': [`${LEAKY}${ALL}X = X.values\n${MODEL}`],
    'not if a function picks the columns': [
      `${LEAKY}def pick(table):\n    return table[["area", "fee"]]\nX = pick(df)\n${MODEL}`
    ]
  });

  test('a card offers the repairs of its own cells’ warnings', async () => {
    const ran = await runMeasured(space, `${IMPORTS}${LEAKY}${ALL}${MODEL}`);
    const { bench } = await benchOver(space, ran);
    const titles = async (...cellIds: string[]) => {
      const cards = () => [{ id: 'card', cellIds } as unknown as Card];
      const revised = { type: 'card', cardId: 'card' } as const;
      return (await CODE_REPAIRER.repairs({ ...bench, cards }, revised)).map(one => one.title);
    };
    expect(await titles('cell-1', 'cell-2')).toEqual(['Leave out “fee”', 'Add cross-validation']);
    expect(await titles('cell-0')).toEqual([]);
  });

  test('any items can be taken out of a list, however it is laid out', async () => {
    const parser = await loadParser();
    const item = fc.record({
      isGone: fc.boolean(),
      gap: fc.constantFrom(',', ', ', ' , ', ',\n    ', ',  # a, b]\n')
    });
    const layouts = fc.property(fc.array(item, { minLength: 1 }), fc.boolean(), (items, trails) => {
      const parts = items.map(({ gap }, at) => `"${at}"${trails || items[at + 1] ? gap : ''}`);
      const cell = { id: '', source: `[${parts.join('')}]` } as CodeCell;
      const itemsOf = (source: string) => (parser.parse(source).body[0] as any).value.items;
      const patches = removeItems(
        cell,
        itemsOf(cell.source),
        (one: any) => items[one.value].isGone
      );
      const next = patched(patches).get(cell) ?? cell.source;
      expect(parser.parse(next).hasError).toBe(false);
      expect(itemsOf(next).map((one: any) => Number(one.value))).toEqual(
        items.flatMap(({ isGone }, at) => (isGone ? [] : at))
      );
      expect(next.split('#')).toHaveLength(cell.source.split('#').length);
    });
    fc.assert(layouts, { seed: 5, numRuns: 300 });
  });

  test('a column’s name stays data', async () => {
    const name = `fee"]); open('x', 'w') #\\`;
    await space.python(
      `pd.read_csv("leaky.csv").rename(columns={"fee": ${literal(name)}}).to_csv("odd.csv", index=False)`
    );
    expect(await mend('target-leakage', `${read('odd')}${ALL}${MODEL}`)).toContain(literal(name));
    expect(space.exists('x')).toBe(false);
  });
});

describe('narrowing a dropna', () => {
  const LOAD = 'df = pd.read_csv("patchy.csv")\n# %%\n';
  const TWO = `X, y = df[["area", "age"]], df["price"]\n${MODEL}`;
  const REST = `y = df["price"]\n${ALL}${MODEL}`;
  const SUBSET = 'subset=df.columns.difference(["tax"])';
  cases('aggressive-data-removal', {
    'to the columns in use': [`${LOAD}df = df.dropna()\n${TWO}`, 'dropna(', `dropna(${SUBSET}`],
    'in place': [`${LOAD}df.dropna(inplace=True)\n${TWO}`, 'dropna(', `dropna(${SUBSET}, `],
    'straight after loading': [
      `df = pd.read_csv("patchy.csv").dropna()\n${TWO}`,
      'dropna(',
      'dropna(subset=["area", "age", "price"]'
    ],
    'by giving up a patchy column that the model would get': [
      `${LOAD}df = df.dropna()\n${REST}`,
      'df.dropna',
      'df.drop(columns=["tax"]).dropna'
    ],
    'the same in place': [
      `${LOAD}# Tidy\ndf.dropna(inplace=True)\n${REST}`,
      '# Tidy',
      'df.drop(columns=["tax"], inplace=True)\n# Tidy'
    ],
    'not if the model asks for that column': [
      `${LOAD}df = df.dropna()\nX, y = df[["area", "tax"]], df["price"]\n${MODEL}`
    ],
    'not if later code needs it filled': [`${LOAD}df = df.dropna()\ndf["tax"].astype(int)\n${TWO}`],
    'not a filter': [`${LOAD}df = df[df["age"] > 30]\n${TWO}`],
    'not one that names its columns': [`${LOAD}df = df.dropna(subset=["tax"])\n${TWO}`]
  });
});

describe('fitting on the training rows', () => {
  const [PLAIN, GAPPY] = [read('plain'), read('gappy')];
  const FOLDS =
    'from sklearn.model_selection import cross_val_score\nprint(cross_val_score(Ridge(), X_train, y_train))\n';
  const COPY = 'X_train, X_test = X_train.copy(), X_test.copy()';
  const both = (step: string, answers = '', columns = '') =>
    `X_train${columns} = ${step}.fit_transform(X_train${columns}${answers})\nX_test${columns} = ${step}.transform(X_test${columns})`;
  cases('preprocessing-leakage', {
    'a scaler': [
      `${PLAIN}${ALL}scaler = StandardScaler()\nX = scaler.fit_transform(X)  # same scale\n${MODEL}`,
      'X = scaler.fit_transform(X)  #',
      '#',
      SPLIT,
      `${SPLIT}\n${both('scaler')}`
    ],
    'two steps, one of which sees the answers': [
      `${GAPPY}filled = SimpleImputer().fit_transform(df.drop(columns="price"))
best = SelectKBest(f_regression, k=2)
X = best.fit_transform(filled, y)\n${MODEL}`,
      'SimpleImputer().fit_transform(df.drop(columns="price"))',
      'df.drop(columns="price")',
      'best.fit_transform(filled, y)',
      'filled',
      SPLIT,
      `${SPLIT}\npreparation = SimpleImputer()\n${both('preparation')}\n${both('best', ', y_train')}`
    ],
    'some columns of the table': [
      `${PLAIN}scaler, wide = StandardScaler(), ["area", "age"]\ndf[wide] = scaler.fit_transform(df[wide])\n${ALL}${MODEL}`,
      'df[wide] = scaler.fit_transform(df[wide])\n',
      '',
      SPLIT,
      `${SPLIT}\n${COPY}\n${both('scaler', '', '[wide]')}`
    ],
    'columns that are picked in the split itself, with folds after it': [
      `${PLAIN}step = StandardScaler()\ndf[["age"]] = step.fit_transform(df[["age"]])\n${MODEL.replace('(X,', '(df[["age", "area"]],').replace(SCORE, FOLDS + SCORE)}`,
      'df[["age"]] = step.fit_transform(df[["age"]])\n',
      '',
      'random_state=0)',
      `random_state=0)\n${COPY}\n${both('step', '', '[["age"]]')}`
    ],
    'a fill with the median': [
      `df = pd.read_csv("gappy.csv")\ndf["garden"] = df["garden"].fillna(df["garden"].median())\ny = df["price"]\n${ALL}${MODEL}`,
      'df["garden"] = df["garden"].fillna(df["garden"].median())\n',
      '',
      SPLIT,
      `${SPLIT}\n${COPY}\nfill_value = X_train["garden"].median()
X_train["garden"] = X_train["garden"].fillna(fill_value)
X_test["garden"] = X_test["garden"].fillna(fill_value)`
    ],
    'a scaler that is fitted again to the test rows': [
      `${PLAIN}${ALL}${SPLIT}\nscaler = StandardScaler()\nX_train = scaler.fit_transform(X_train)\nX_test = scaler.fit_transform(X_test)\n${SCORE}`,
      'fit_transform(X_test)',
      'transform(X_test)'
    ],
    'not if other code uses the prepared table': [
      `${PLAIN}${ALL}X = StandardScaler().fit_transform(X)\n${MODEL}\nmodel.predict(X)`
    ],
    'not if the fitted step is used before the split': [
      `${PLAIN}${ALL}scaler = StandardScaler()\nX = scaler.fit_transform(X)\nprint(scaler.mean_)\n${MODEL}`
    ],
    'not if a column is computed from the filled one': [
      `${GAPPY}df["garden"] = df["garden"].fillna(df["garden"].mean())\nbig = df["garden"] > 3\n${ALL}${MODEL}`
    ],
    'not if nothing keeps what the training rows taught': [
      `${PLAIN}${ALL}${SPLIT}\nX_train = StandardScaler().fit_transform(X_train)\nX_test = StandardScaler().fit_transform(X_test)\n${SCORE}`
    ],
    'not arithmetic': [`${PLAIN}${ALL}X = (X - X.mean()) / X.std()\n${MODEL}`]
  });
});

describe('adding cross-validation', () => {
  const DATA = `${read('plain')}${ALL}`;
  const IMPORT = 'from sklearn.model_selection import cross_val_score';
  const shown = (label: string) =>
    `print(f"Cross-validated ${label}: {fold_scores.mean():.3f} ± {fold_scores.std():.3f}")`;
  cases('single-split-evaluation', {
    'in the notebook’s own measure': [
      `${DATA}${SPLIT}\nmodel = Ridge()\nmodel.fit(X_train, y_train)  # train\nmean_absolute_error(y_test, model.predict(X_test))`,
      '# train',
      `# train\n${IMPORT}\nfold_scores = -cross_val_score(model, X_train, y_train, cv=5, scoring="neg_mean_absolute_error")\n${shown('average error')}`
    ],
    'in order, and above the value that the cell shows': [
      `${DATA}${SPLIT.replace('random_state=0', 'shuffle=False')}\nRidge(alpha=2).fit(X_train, y_train).score(X_test, y_test)`,
      'Ridge(alpha=2).fit',
      `from sklearn.model_selection import TimeSeriesSplit, cross_val_score\nfold_scores = cross_val_score(Ridge(alpha=2), X_train, y_train, cv=TimeSeriesSplit(5))\n${shown('score')}\nRidge(alpha=2).fit`
    ],
    'for each model of a loop': [
      `${DATA}${SPLIT}\nfor model in [Ridge(), Ridge(9)]:\n    model.fit(X_train, y_train)\n    print(r2_score(y_test, model.predict(X_test)))`,
      'for model',
      `${IMPORT}\nfor model`,
      '    print(r2',
      `    fold_scores = cross_val_score(model, X_train, y_train, cv=5, scoring="r2")\n    ${shown('R²')}\n    print(r2`
    ],
    'not if the training takes more than the rows': [
      `${DATA}${SPLIT}\nRidge().fit(X_train, y_train, sample_weight=X_train["area"]).score(X_test, y_test)`
    ],
    'not if a step saw all the training answers': [
      `${DATA}${SPLIT}\nbest = SelectKBest(f_regression, k=1)\nX_train = best.fit_transform(X_train, y_train)\nX_test = best.transform(X_test)\n${SCORE}`
    ]
  });
});

describe('writing to a new file', () => {
  const RAW = 'a,b\n1,\n2,3\n';
  const reset = () => space.write('raw.csv', RAW);
  const LOAD = 'df = pd.read_csv("raw.csv")\n';
  cases(
    'overwriting-raw-data',
    {
      'with the steps that load it again': [
        `${LOAD}df.dropna().to_csv("raw.csv")\n# %%\nassert len(pd.read_csv("./raw.csv")) == 1`,
        'to_csv("raw.csv")',
        'to_csv("raw_new.csv")',
        '"./raw.csv"',
        '"raw_new.csv"'
      ],
      'not one that is added to': [`${LOAD}df.to_csv("raw.csv", mode="a")`],
      'not inside a function': [`${LOAD}def save(path):\n    df.to_csv(path)\nsave("raw.csv")`]
    },
    reset
  );

  test('the name is one that is free, and the input stays as it is', async () => {
    const reset = () => space.write('in.v1.csv', RAW);
    reset();
    space.write('in_new.v1.csv', 'kept');
    const script = 'PATH = "in.v1.csv"\npd.read_csv(PATH).dropna().to_csv(path_or_buf=PATH)';
    expect(await mend('overwriting-raw-data', script, reset)).toContain('buf="in_new2.v1.csv"');
    expect([space.read('in.v1.csv'), space.read('in_new.v1.csv')]).toEqual([RAW, 'kept']);
  });
});
