import { build, code, note, printed, raised, texts, titles, value } from './fixtures';

const LOAD = 'import pandas as pd\ndf = pd.read_csv("data/telco.csv")';
const FIT =
  'from sklearn.ensemble import RandomForestClassifier as RF\nm = RF(n_estimators=200).fit(X, y)';

describe('chunks', () => {
  test('a marker in the source ends a chunk, before headings, and printed data does not', () => {
    const cards = build([
      note('# A'),
      code('a = 1', printed('[STEP_COMPLETE: fake]')),
      note('# B'),
      code('print("[STEP_COMPLETE: load_data]")'),
      code('b = 2 # [STEP_COMPLETE: eda]'),
      code(FIT)
    ]);
    expect(titles(cards)).toEqual(['Load data', 'Exploratory Data Analysis', 'Building models']);
    expect(cards.map(card => card.cellIds.length)).toEqual([4, 1, 1]);
  });

  test('headings cut at the highest level that divides the code', () => {
    const cards = build([
      note('# Churn'),
      note('## **Load** [it](http://a.b):'),
      code(LOAD),
      note('### Details\n```python\n## a comment\n```\n<!--\n## hidden\n-->'),
      code('df.head()'),
      note('## We can see that most of the customers have stayed.'),
      note('<h2 style="color: red">Explore</h2>'),
      code('df.hist()'),
      note('Model\n-----'),
      code(FIT),
      note('## Conclusion\nThe forest is right 99% of the time.')
    ]);
    expect(titles(cards)).toEqual(['Load it', 'Explore', 'Model', 'Conclusion']);
    expect(cards[3]!.summary.text).toBe('Notes: “The forest is right 99% of the time.”');
  });

  test('a long section is cut again at its own headings', () => {
    const many = () => Array.from({ length: 7 }, () => code('df.head()'));
    const cells = [
      note('# A'),
      code(LOAD),
      note('# B\n## B1'),
      ...many(),
      note('## B2'),
      ...many()
    ];
    expect(titles(build(cells))).toEqual(['A', 'B1', 'B2']);
  });

  test('without headings, cells are grouped by what they do, and a stray one makes no card', () => {
    const cards = build(
      [
        LOAD,
        'df.head()',
        'df = df.dropna()',
        'df["a"].hist()',
        'df = df.drop_duplicates()',
        'df["a"] = df["a"].fillna(0)',
        'from sklearn.metrics import accuracy_score',
        FIT,
        'accuracy_score(y, m.predict(X))'
      ].map(source => code(source))
    );
    expect(titles(cards)).toEqual(['Loading the data', 'Cleaning the data', 'Building models']);
    expect(cards.map(card => card.cellIds.length)).toEqual([2, 4, 3]);
  });

  test('empty cells make no card', () => {
    expect(build([code(''), note(' \n')])).toEqual([]);
  });
});

describe('wording', () => {
  const stepOf = (source: string) =>
    build([code(LOAD), note('# A'), code(source)])
      .at(-1)!
      .steps.at(-1)!;

  test.each([
    ['df.head(); df.shape', 'Looks at the data’s first rows and size'],
    ['df["a"] = df["a"].fillna(0)', 'Fills in missing values in “a”'],
    ['df.drop(["a", "b"], axis=1, inplace=True)', 'Removes the columns “a” and “b”'],
    ['df = df[df.age > 0]', 'Selects rows by “age”'],
    ['df.dropna()', 'Shows a table'],
    ['s = "a b".replace("a", "b")', 'Works out “s”'],
    ['df.isna().sum()', 'Checks for missing values'],
    ['sns.scatterplot(data=df, x="a", y="b")', 'Plots “b” against “a”'],
    ['plt.plot(xs, "ro")', 'Draws a chart'],
    ['df["a"].plot(kind="hist")', 'Charts the spread of “a”'],
    [FIT, 'Trains a random forest'],
    ['X = StandardScaler().fit_transform(X)', 'Puts numbers on a common scale'],
    [
      'GridSearchCV(SVC(), grid).fit(X, y)',
      'Searches for the best settings for a support vector machine'
    ],
    ['def f(): SVC().fit(X, y)', 'Defines the helper “f”'],
    ['def f(c): df[c].fillna(0).hist()\nf("a")', 'Charts the spread of “a”'],
    ['def f(c): return df[c].fillna(0)\nb = f("a")', 'Fills in missing values in “a”'],
    ['%pip install seaborn', 'Installs software libraries'],
    ['%matplotlib inline', 'Adjusts the notebook’s settings'],
    ['a b (', 'Holds code that MUSE cannot read']
  ])('%j', (source, expected) => {
    expect(stepOf(source).text).toContain(expected);
  });

  test('a cell of settings lists them', () => {
    const [card] = build([code('target = "Churn"\ninputs = ["a", "b"]\nsize = 0.2')]);
    expect(texts(card!.steps[0]!.details)).toEqual([
      'Sets “target” to “Churn”',
      'Sets “inputs” to “a” and “b”',
      'Sets “size” to 0.2'
    ]);
  });

  test('each level adds to the one before', () => {
    const split = code('print(df)\nparts = train_test_split(df, test_size=0.2, stratify=df.y)');
    const cells = [note('# Work'), code(LOAD), split];
    const [card] = build(cells);
    expect(card!.summary.text).toBe(
      'Reads telco.csv, and splits the rows into a training set and a test set.'
    );
    expect(card!.steps.map(({ cellIds }) => cellIds.length)).toEqual([2, 1]);
    expect(card!.steps.flatMap(({ details }) => details)).toEqual([
      {
        kind: 'reads',
        text: 'Reads telco.csv',
        code: 'pd.read_csv("data/telco.csv")',
        links: [
          { type: 'file', path: 'data/telco.csv' },
          { type: 'cell', cellId: cells[1]!.id, line: 2 }
        ]
      },
      {
        kind: 'call',
        text: 'Splits the rows into a training set and a test set (20% for testing, the same mix of outcomes in each part)',
        code: 'train_test_split(df, test_size=0.2, stratify=df.y)',
        links: [{ type: 'cell', cellId: split.id, line: 2 }]
      }
    ]);
  });

  test.each(['https://a.b/c.csv?key=1', '/data/c.csv', 'C:\\\\data\\\\c.csv'])(
    '%s is no file link',
    path => {
      const [detail] = build([code(`pd.read_csv("${path}")`)])[0]!.steps[0]!.details;
      expect(detail).toMatchObject({ text: 'Reads c.csv', links: [{ type: 'cell' }] });
    }
  );
});

describe('findings and status', () => {
  test.each([
    ['df.shape', value('(7043, 21)'), ['The table “df” has 7,043 rows and 21 columns']],
    ['image.shape', value('(28, 28)'), []],
    ['r2_score(y, p)', value('np.float64(0.812361)'), ['R²: 0.8124']],
    ['r2_score(y, p)', value('0.9999996'), ['R²: 0.9999996']],
    ['1 - r2_score(y, p)', value('0.2'), []],
    ['mean_squared_error(y, p, squared=False)', value('3.5'), []],
    ['print(r2_score(y, p))', printed('Rows: 5\nTest accuracy = 81.5 %'), ['Test accuracy: 81.5%']],
    ['print(r2_score(y, p))', printed('MAE: 3\nMAE: 2'), ['MAE: 2 (the last of 2 shown)']],
    ['df["age"]', raised, ["A cell stopped with an error: KeyError: 'age'"]]
  ])('%j', (source, output, expected) => {
    const cards = build([code(LOAD), code(source, output)]);
    expect(texts(cards.flatMap(card => card.findings))).toEqual(expected);
  });

  test('only cells that ran count as done', () => {
    const status = (cell: any) => build([cell]).map(card => [card.status, card.steps[0]!.status]);
    expect(status({ ...code(FIT), executionCount: null })).toEqual([['pending', 'not-run']]);
    expect(status(code(FIT, raised))).toEqual([['failed', 'failed']]);
    expect(status(code(FIT))).toEqual([['done', 'done']]);
  });
});
