import fc from 'fast-check';
import { type Flow, traceFlow } from '../../src/dataflow/flow';
import { overlaps, touches } from '../../src/dataflow/flow/rows';
import { loadParser } from '../../src/dataflow/parser';
import { scriptCells } from '../../src/workspace/script';

const parser = loadParser();

async function flowOf(notebook: string, counts: (number | null)[] = []): Promise<Flow> {
  const python = await parser;
  const cells = scriptCells(notebook).map(({ id, source }, at) => ({
    id,
    module: python.parse(source),
    executionCount: counts[at] ?? null
  }));
  return traceFlow(cells, python);
}

const LOAD = 'df = pd.read_csv("sales.csv")\nX, y = df.drop(columns="y"), df["y"]';
const SPLIT = 'X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2)';
const TEST = 'Ridge().fit(X_train, y_train).score(X_test, y_test)';

test('a split, a fit and an evaluation are described', async () => {
  const { splits, fits, evaluations } = await flowOf(`${LOAD}\n# %%\n${SPLIT}
model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X_train, y_train)
roc_auc_score(y_test, model.predict_proba(X_test)[:, 1] > 0.5)`);
  expect(splits).toMatchObject([
    { by: 'train_test_split', random: true, grouped: false, folds: false, testSize: 0.2 }
  ]);
  expect(fits).toMatchObject([
    { model: 'LogisticRegression', baseline: false, place: { cellId: 'cell-1', line: 2 } }
  ]);
  expect(fits[0]!.x.rows.parts[0]!.source.path).toBe('sales.csv');
  expect(evaluations).toMatchObject([
    { metric: 'roc_auc_score', given: 'labels', heldOut: true, crossValidated: false }
  ]);
});

test.each([
  ['GroupKFold(5)', { random: false, grouped: true, folds: true }],
  ['KFold(5, shuffle=True)', { random: true, grouped: false, folds: true }],
  ['ShuffleSplit(n_splits=1, test_size=0.1)', { random: true, folds: false, testSize: 0.1 }]
])('%s is described', async (splitter, split) => {
  const { splits } = await flowOf(`${LOAD}\ncross_val_score(Ridge(), X, y, cv=${splitter})`);
  expect(splits).toMatchObject([split]);
});

test('columns are followed to those that they are computed from', async () => {
  const { fits } = await flowOf(`df = pd.read_csv("sales.csv")
df["double"] = df.y * 2
df["more"] = np.log(df["double"]) + df.price
Ridge().fit(df.drop(["y", "id"], axis=1), df.y)`);
  const { x, y } = fits[0]!;
  expect(x.columns).toMatchObject({ rest: true, dropped: ['y', 'id'], named: ['double', 'more'] });
  expect(x.columns!.derived.get('more')).toMatchObject({ from: ['double', 'price', 'y'] });
  expect(y!.columns).toMatchObject({ rest: false, named: ['y'] });
});

test.each([
  ['plt.plot(X, model.predict(X))', false],
  ['print(model.coef_)', true],
  ['pd.DataFrame(model.predict(X)).to_csv("out.csv")', true]
])('after %s, a model counts as used: %s', async (code, used) => {
  const { fits } = await flowOf(`${LOAD}\nmodel = Ridge().fit(X, y)\n${code}`);
  expect(fits).toMatchObject([{ used }]);
});

test.each([
  'df.columns.difference(["y"])',
  'df.columns.drop("y")',
  'df.columns[1:].intersection(["a", "b"])',
  'np.setdiff1d(df.columns.values, ["y"])',
  'list(set(df.columns).difference(["y"]))'
])('%s chooses columns and keeps every row', async names => {
  const { fits } = await flowOf(`${LOAD}\nRidge().fit(df[${names}], y)`);
  expect(fits[0]!.x.rows.parts).toEqual(fits[0]!.y!.rows.parts);
});

test('test rows that are evened out by hand are resampled', async () => {
  const drawn = 'resample(X_test[y_test == 0], n_samples=int(y_test.sum()), replace=False)';
  const { evaluations } = await flowOf(`${LOAD}\n${SPLIT}
X_test = pd.concat([${drawn}, X_test[y_test == 1]])
y_test = y_test.loc[X_test.index]
r2_score(y_test, Ridge().fit(X_train, y_train).predict(X_test))`);
  expect(evaluations).toMatchObject([{ heldOut: true, rows: { resampled: { line: 4 } } }]);
});

test('code in a function has its own place, and that of its caller', async () => {
  const { fits } = await flowOf(`def go():\n    Ridge().fit(X, y)\n# %%\n${LOAD}\ngo()`);
  expect(fits[0]!.place).toMatchObject({
    cellId: 'cell-0',
    line: 2,
    caller: { cellId: 'cell-1', line: 3 }
  });
});

describe('the order of cells', () => {
  const notebook = [LOAD, SPLIT, 'X = scale(X)', TEST].join('\n# %%\n');
  test.each([
    ['as written', [], 0],
    ['as run', [1, 3, 2, 4], 1],
    ['as written, when the loading cell was run again', [9, 3, 2, 4], 0],
    ['as written, when the counts are from two kernels', [1, 3, 2, 3], 0]
  ])('is %s', async (_, counts, lessons) => {
    const { fits } = await flowOf(notebook, counts);
    expect(fits[0]!.x.lessons).toHaveLength(lessons);
    expect(fits[0]!.x.rows.parts[0]!.source.path).toBe('sales.csv');
  });
});

test.each([
  ['a cell that does not parse', 'for x in (:\n  ]'],
  ['endless recursion', 'def f(a):\n    return f(a) + f(a)\nf(X)'],
  ['a list that holds itself', 'a = []\na.append(a)\nfor b in a:\n    Pipeline(a).fit(b, a)'],
  ['a list that doubles', `a = [X]\n${'a = a + a\nb = [*a, *a]\na.extend(a)\n'.repeat(200)}`],
  ['a text that doubles', `a = "x"\n${'a = a + a\n'.repeat(200)}`],
  [
    'calls that fan out',
    `def f0():\n    Ridge().fit(X, y)\n${Array.from({ length: 30 }, (_, n) => `def f${n + 1}():\n    ${`f${n}();`.repeat(30)}\n`).join('')}f5()\nf30()`
  ],
  [
    'loops thirty deep',
    `${Array.from({ length: 30 }, (_, n) => `${' '.repeat(n)}for a in ${n % 2 ? 'b' : '[1, 2, 3]'}:\n`).join('')}${' '.repeat(30)}Ridge().fit(X, y)`
  ],
  ['a long chain of filters', 'X = X[X.a > 0]\nX = X.sample(frac=0.9)\n'.repeat(2000)]
])('%s does not stop the cells after it', async (_, code) => {
  const { evaluations } = await flowOf(`${LOAD}\n# %%\n${code}\n# %%\n${SPLIT}\n${TEST}`);
  expect(evaluations.at(-1)).toMatchObject({ heldOut: true });
});

const SPLITS = [
  'a, b = train_test_split(d)',
  'a, b = d[:80], d[80:]',
  'a = d.sample(frac=0.8)\nb = d.drop(a.index)',
  'm = np.random.rand(len(d)) < 0.8\na, b = d[m], d[~m]',
  'i, j = next(KFold().split(d))\na, b = d.iloc[i], d.iloc[j]'
];
const ROW_WISE = ['_.copy()', 'np.log1p(_)', '_.fillna(0)', '_[_.x > 0]', 'pd.get_dummies(_)'];

test('however rows are split and reshaped, only the right lesson reaches the test rows', async () => {
  const steps = fc.array(fc.constantFrom(...ROW_WISE), { maxLength: 4 });
  const through = (name: string, list: string[]) =>
    list.map(step => `${name} = ${step.replace(/\b_\b/g, name)}`).join('\n');
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...SPLITS),
      steps,
      steps,
      fc.constantFrom('a', 'd'),
      async (split, before, after, learnt) => {
        const { evaluations } = await flowOf(`d = pd.read_csv("d.csv")
${through('d', before)}\n${split}\n${through('a', after)}\n${through('b', after)}
s = StandardScaler().fit(${learnt})
Ridge().fit(s.transform(a), a.y).score(s.transform(b), b.y)`);
        const [{ fit, rows, lessons }] = evaluations;
        expect(overlaps(fit.x.rows, rows)).toBe(false);
        expect(touches(lessons[0].rows, rows)).toBe(learnt === 'd');
      }
    ),
    { seed: 1, numRuns: 200 }
  );
});

test('no jumble of calls makes it throw', async () => {
  const names = `fit predict score transform split sample drop concat append zip enumerate apply map
    train_test_split cross_val_score GridSearchCV KFold mean groupby fillna resample backward run
    range dict list DataFrame np.split pop get items update insert assign where isin head take align
    fit_resample accuracy_score OLS xgb.train cut next Subset random_split eq xs query extend`.split(
    /\s+/
  );
  const { code } = fc.letrec<{ code: string }>(tie => {
    const args = fc.array(tie('code'), { maxLength: 3 }).map(list => list.join(', '));
    const name = fc.constantFrom(...names);
    return {
      code: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(
          'X',
          'y',
          'a',
          'b',
          '0',
          '"y"',
          'None',
          '[]',
          '{}',
          'Ridge()',
          '(lambda v: v)'
        ),
        fc.tuple(name, args).map(([callee, list]) => `${callee}(${list})`),
        fc.tuple(tie('code'), name, args).map(([of, callee, list]) => `(${of}).${callee}(${list})`),
        fc
          .tuple(tie('code'), fc.constantFrom('', '.loc'), tie('code'), fc.constantFrom('', ':'))
          .map(([of, by, at, to]) => `(${of})${by}[${at}${to}]`),
        fc
          .tuple(tie('code'), fc.constantFrom('+', '*', '-', '=='), tie('code'))
          .map(parts => `(${parts.join(' ')})`),
        args.map(list => `[${list}]`)
      )
    };
  });
  const statement = fc
    .tuple(fc.constantFrom('a = _', 'a, b = _', 'a[b] = _', 'X += _', 'for a in _: b = a'), code)
    .map(([form, value]) => form.replace('_', value));
  await fc.assert(
    fc.asyncProperty(fc.array(statement, { maxLength: 8 }), async lines => {
      const { evaluations } = await flowOf([LOAD, ...lines, LOAD, SPLIT, TEST].join('\n'));
      expect(evaluations.at(-1)).toMatchObject({ metric: 'score', heldOut: true });
    }),
    { seed: 1, numRuns: 500 }
  );
});
